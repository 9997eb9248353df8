import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ingestPaths } from "../../src/ingest/from-paths.ts";
import { importTopology, topologyFiles } from "../../src/ingest/topology.ts";
import { chaosgraphJson } from "../support/command.ts";
import { CORPUS, describeCorpus } from "../support/corpus.ts";
import { scratch } from "../support/scratch.ts";
import {
  action,
  experiment,
  journal,
  python,
  result,
  shell,
  toolkitAction,
  toolkitJournal,
  toolkitResult,
  toon,
} from "./documents.ts";
import {
  bytesOf,
  fisExperiment,
  gist,
  krknLog,
  krknReport,
  litmusResult,
  meshFault,
  newStore,
  storedRuns,
  yaml,
} from "./samples.ts";

const RUNNING = /still running|still in progress/;
const KRKN = "deviated broke krkn::pod_disruption_scenarios→cart krkn::application_outages_scenarios→payments";

interface Fate {
  /** What the stored runs say, or how many there are where expected.tsv has the detail. */
  runs?: string[] | number;
  definitions?: number;
  skipped?: RegExp;
  refused?: RegExp;
  /** Services and dependencies when it is imported. */
  topology?: [number, number];
}

const declares = (services, dependencies): Fate => ({ skipped: /topology import/, topology: [services, dependencies] });

/** The model-labelled fate of every file, each taken alone. The first pattern that matches its path decides. */
const TABLE: [RegExp, Fate][] = [
  [/SOURCES.md|LICENSE|NOTICE|expected.tsv/, { refused: /not in a format/ }],
  [/tumult.*topology.toml/, { skipped: /topology import/ }],
  [/tumult.*gameday.journal/, { runs: 4 }],
  [/tumult.*journal.toon/, { runs: 1 }],
  [/tumult.*(plugin|gameday).toon/, { skipped: /plugin|gameday/ }],
  [/tumult.*toon/, { definitions: 1 }],
  [/chaostoolkit.*dry-run/, { skipped: /dry/ }],
  [/chaostoolkit.*truncated/, { refused: /JSON ends too early/ }],
  [/chaostoolkit.*v0.1-/, { refused: /before 0.8/ }],
  [/chaostoolkit/, { runs: 1 }],
  [
    /litmus.*engines-and-results/,
    {
      runs: [
        "completed inconclusive litmus::pod-delete→cart",
        "deviated broke litmus::pod-network-latency→payments",
        "failed inconclusive litmus::pod-cpu-hog→search",
      ],
    },
  ],
  [/litmus.*result-pass.yaml/, { runs: ["completed inconclusive litmus::pod-delete→"] }],
  [/litmus.*no-engine/, { runs: ["completed inconclusive litmus::aws-az-chaos→"] }],
  [/litmus.*odd-keys/, { runs: ["failed inconclusive litmus::pod-delete→"] }],
  [/litmus.*(running|under-spec)/, { skipped: RUNNING }],
  [/litmus.*describe/, { refused: /kubectl get/ }],
  [/(engine|networkchaos)-not-run/, { skipped: /has not run/ }],
  [/(schedule|workflow)-not-run/, { skipped: /only starts faults/ }],
  [/status-only/, { refused: /only the status/ }],
  [
    /never-injected/,
    {
      runs: ["serach", "catalogue"].map((name) => `failed inconclusive chaos-mesh::stress-cpu→${name}`),
      skipped: RUNNING,
    },
  ],
  [
    /schedule-and-children/,
    { runs: Array(2).fill("completed inconclusive chaos-mesh::pod-kill→cart"), skipped: /only starts faults/ },
  ],
  [/workflow-child/, { runs: ["completed inconclusive chaos-mesh::network-delay→checkout,payments"] }],
  [/get-experiment/, { runs: ["completed inconclusive aws-fis::aws:ec2:reboot-instances→"] }],
  [/failed-no-targets/, { runs: ["failed inconclusive aws-fis::aws:ec2:stop-instances→catalogue"] }],
  [/stopped-by-alarm/, { runs: ["halted broke aws-fis::aws:ecs:task-network-latency→payments"] }],
  [/(start|stop)-experiment/, { skipped: RUNNING }],
  [/list-experiments/, { skipped: /get-experiment/ }],
  [/two-scenarios/, { runs: [KRKN] }],
  [/network-chaos-passed/, { runs: ["completed inconclusive krkn::network_chaos→"] }],
  [/before-telemetry/, { skipped: /no "Chaos data"/ }],
  [/otel-demo.compose.yaml/, declares(20, 46)],
  [/otel-demo.compose.full/, declares(5, 5)],
  [/sock-shop.docker/, declares(15, 0)],
  [/sock-shop-logging/, declares(18, 17)],
  [/backstage-demo|artist-lookup|wayback-search/, declares(2, 1)],
  [/components.showcase/, declares(6, 5)],
  [/showcase.(all|systems)/, { skipped: /topology import/ }],
  [/backstage/, declares(1, 0)],
];

describeCorpus("every file of the corpus", () => {
  const files = readdirSync(CORPUS, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(CORPUS, path)).isFile(),
  );

  it.each(files)("%s", async (file) => {
    const [, fate] = TABLE.find(([pattern]) => pattern.test(file)) ?? expect.fail("The table lacks this file.");
    const { runs = 0, definitions = 0, skipped, refused, topology } = fate;
    const [store, paths] = [newStore(), [join(CORPUS, file)]];
    const report = await ingestPaths(store, paths);
    const noted = (reason) => (reason ? [{ reason: expect.stringMatching(reason) }] : []);
    expect(report).toMatchObject({ definitions, skips: noted(skipped), refused: noted(refused) });
    if (typeof runs === "number") expect(report.ingested).toBe(runs);
    else expect((await storedRuns(store)).map(gist)).toEqual(runs);
    if (!topology) return;
    const { services } = (await importTopology(store, await topologyFiles(store, paths))).topology;
    expect([services.length, services.flatMap((service) => service.depends_on).length]).toEqual(topology);
  });

  it("gives one map of the OpenTelemetry demo, with its database's blast radius", async () => {
    const folder = scratch();
    const paths = ["otel-demo.compose.yaml", "otel-demo.compose.full.yaml"].map((name) =>
      join(CORPUS, "topology", name),
    );
    expect(await chaosgraphJson(folder, ["topology", "import", ...paths])).toMatchObject({ services: 23 });
    const { services } = await chaosgraphJson(folder, ["blast-radius", "svc:astronomy-db"]);
    expect(Object.fromEntries(services.map(({ id, distance }) => [id, distance]))).toEqual({
      "svc:astronomy-db": 0,
      "svc:product-catalog": 1,
      "svc:checkout": 2,
      "svc:frontend": 2,
      "svc:recommendation": 2,
      "svc:frontend-proxy": 3,
      "svc:load-generator": 3,
    });
  });
});

it("counts the runs of all six tools together in a service's coverage", async () => {
  const poison = toolkitAction("poison", python("break_dns", { service: "db" }));
  const folder = scratch({
    "runs/cut.toon": toon(experiment({ method: [action("cut", shell("pumba netem loss db"))] })),
    "runs/cut.journal.toon": toon(journal({ method_results: [result("cut")] })),
    "runs/toolkit.json": bytesOf(toolkitJournal({ plan: { method: [poison] }, run: [toolkitResult(poison)] })),
    "runs/litmus.yaml": yaml(litmusResult()),
    "runs/mesh.yaml": yaml(meshFault()),
    "runs/fis.json": bytesOf(fisExperiment()),
    "runs/kraken.report": krknLog(krknReport()),
  });
  expect(await chaosgraphJson(folder, ["ingest", "runs"])).toMatchObject({ ingested: 6 });
  const { services } = await chaosgraphJson(folder, ["coverage-gaps", "--service", "db"]);
  expect(services).toMatchObject([{ id: "svc:db", untested: ["data"], unchecked: ["latency"], broke: [] }]);
});
