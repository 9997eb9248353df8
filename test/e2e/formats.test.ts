import { join } from "node:path";
import { expect, it } from "vitest";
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
} from "../readers/documents.ts";
import { bytesOf, fisExperiment, krknLog, krknReport, litmusResult, meshFault, yaml } from "../readers/samples.ts";
import { chaosgraphJson } from "../support/command.ts";
import { CORPUS, describeCorpus } from "../support/corpus.ts";
import { scratch } from "../support/scratch.ts";

describeCorpus("real Compose files", () => {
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
