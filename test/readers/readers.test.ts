import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import {
  bytesOf,
  fisAction,
  fisExperiment,
  gist,
  ingest,
  krknLog,
  krknReport,
  list,
  meshFault,
  newStore,
  read,
  record,
  storedRuns,
  yaml,
} from "./samples.ts";

function outcome(content) {
  const { runs, skipped, refused } = read(content);
  return [...runs.map(gist), ...skipped, ...refused].join("\n");
}

describe("Chaos Mesh", () => {
  const injected = { desiredPhase: "Run", record: { phase: "Injected" } };
  it.each([
    [{}, "completed inconclusive chaos-mesh::network-delay→db"],
    [{ record: { injectedCount: 0 } }, "failed inconclusive chaos-mesh::network-delay→db"],
    [injected, "NetworkChaos shop/slow-db is still running"],
    [{ ...injected, kind: "PodChaos", spec: { action: "pod-kill" } }, "completed inconclusive chaos-mesh::pod-kill→db"],
    [{ metadata: { annotations: { "experiment.chaos-mesh.org/pause": "true" } } }, "interrupted inconclusive"],
    [{ spec: { selector: { labelSelectors: { tier: "data" } } } }, "network-delay→db"],
    [{ spec: { target: { selector: { pods: { shop: ["cache-1"] } } } } }, "network-delay→db,cache"],
    [{ kind: "HTTPChaos", spec: { action: undefined, abort: true, target: "Request" } }, "http-abort→db"],
    [{ kind: "PodNetworkChaos" }, "is no fault"],
  ])("reads %j", (given, expected) => expect(outcome(meshFault(given))).toContain(expected));

  it("gives a Schedule's children one outline", () => {
    const child = (suffix) =>
      meshFault({
        metadata: { name: `nightly-${suffix}`, uid: suffix, labels: { "managed-by": "nightly" } },
        spec: { selector: {} },
        record: { id: `shop/db-7c9b6d4f58-${suffix}` },
      });
    const [one, other] = read([child("b7xq2"), child("r5kd8")].map(yaml).join("---\n")).runs.map(
      (run) => mapRun(run).outline,
    );
    expect(one.experiment).toBe("exp:shop/nightly");
    expect(other).toEqual(one);
  });

  it.each([
    [{ name: "loss-25pct-b7xq2", labels: { "managed-by": "loss-25pct" } }, "shop/loss-25pct"],
    [{ generateName: "loss-25pct-" }, "shop/loss-25pct"],
    [
      { labels: { "chaos-mesh.org/workflow": "drill-r5kd8", "chaos-mesh.org/controlled-by": "loss-25pct-b7xq2" } },
      "shop/drill/loss-25pct",
    ],
    [{ ownerReferences: [{ kind: "Schedule", name: "loss-25pct-b7xq2-r5kd8" }] }, "shop/loss-25pct"],
  ])("takes only the generated suffixes from %j", (metadata, title) => {
    expect(read(meshFault({ metadata })).runs[0].title).toBe(title);
  });

  it("takes no machine for a service", () => {
    const fault = meshFault({ kind: "PhysicalMachineChaos", spec: { selector: {} }, record: { id: "shop/rack-a" } });
    expect(outcome(fault)).toMatch(/→$/);
  });

  it("keeps the good objects of a list with a bad one", () => {
    const reading = read(list(meshFault({ metadata: { creationTimestamp: "03/04/2026" } }), meshFault()));
    expect(reading.runs).toHaveLength(1);
    expect(reading.refused).toEqual([expect.stringContaining("items[0].metadata.creationTimestamp must be a time")]);
  });
});

describe("AWS FIS", () => {
  const { actions } = fisExperiment().experiment;
  const assertion = (more) => ({ ...actions, check: fisAction("aws:cloudwatch:assert-alarm-state", "failed", more) });
  it.each([
    [{}, "completed passed aws-fis::aws:ecs:task-cpu-stress→db"],
    [{ stopConditions: [{ source: "none" }] }, "completed inconclusive"],
    [{ state: { status: "stopped", reason: "Experiment halted by stop condition." } }, "halted broke"],
    [{ state: { status: "stopped", reason: "Experiment stopped by user." } }, "interrupted inconclusive"],
    [{ state: { status: "failed" }, actions: assertion({ startAfter: ["burn"] }) }, "deviated broke"],
    [{ state: { status: "failed" }, actions: assertion({}) }, "aborted inconclusive"],
    [{ actions: { burn: fisAction("aws:ec2:stop-instances", "skipped") } }, "completed inconclusive"],
    [{ experimentOptions: { actionsMode: "skip-all" } }, "injected nothing"],
    [{ targets: { it: { resourceArns: ["arn:aws:rds:eu-west-1:111122223333:cluster:orders"] } } }, "→orders"],
    [{ targets: { it: { parameters: { selectorType: "labelSelector", selectorValue: "app=cart" } } } }, "→cart"],
  ])("reads %j", (given, expected) => expect(outcome(fisExperiment(given))).toContain(expected));

  it("reads what a shell loop prints, and keeps no account id", () => {
    const reading = read(["A", "B"].map((id) => bytesOf(fisExperiment({ id }))).join("\n"));
    expect(reading.runs.map(({ id }) => id)).toEqual(["A", "B"]);
    expect(JSON.stringify(reading)).not.toContain("111122223333");
  });
});

describe("Krkn", () => {
  const lost = { exit_status: 1, affected_pods: { unrecovered: [{ pod_name: "db-0", namespace: "shop" }] } };
  const encoded = { parameters: {}, parameters_base64: btoa("- config:\n    name_pattern: ^etcd-.*$\n") };
  it.each([
    [{}, "completed passed krkn::time_scenarios→db"],
    [{ health_checks: null }, "completed inconclusive"],
    [{ health_checks: [{ url: "http://db", status: false }] }, "deviated broke"],
    [{ scenario: lost }, "deviated broke"],
    [{ scenario: { exit_status: 1 } }, "failed inconclusive"],
    [{ job_status: false }, "failed inconclusive"],
    [{ scenario: encoded }, "→etcd"],
  ])("reads %j", (given, expected) => expect(outcome(krknReport(given))).toContain(expected));

  const stretch = (status, status_code, from, to) => ({
    url: "http://db",
    status,
    status_code,
    start_timestamp: `2026-03-04T${from}`,
    end_timestamp: `2026-03-04T${to}`,
  });
  it.each(["09", "01", "17"])("judges health checks by their code, where the run began at %s:00 local time", (hour) => {
    const judged = (...stretches) => {
      const health_checks = stretches.map(([status, code, from, to]) =>
        stretch(status, code, `${hour}:${from}`, `${hour}:${to}`),
      );
      return outcome(krknReport({ health_checks })).split(" krkn")[0];
    };
    expect(judged([true, 200, "00:00.2", "01:00"])).toBe("completed passed");
    expect(judged([true, 503, "00:00.2", "01:00"])).toBe("aborted inconclusive");
    expect(judged([true, 200, "00:00.2", "00:20"], [true, 503, "00:20", "01:00"])).toBe("deviated broke");
    expect(judged([false, "200", "00:00.2", "00:20"], [true, 200, "00:24", "01:00"])).toBe("deviated broke");
    expect(judged([undefined, "503", "00:20", "00:40"])).toBe("deviated broke");
  });

  it("finds the report in a log, and refuses one that is cut short", () => {
    const log = krknLog(krknReport());
    expect(read(log).runs).toEqual(read(krknReport().telemetry).runs);
    expect(outcome(log.slice(0, 250))).toMatch(/^line \d+: /);
  });

  it("loses no run when the uuid is fixed", async () => {
    const store = newStore();
    const later = krknReport({ scenario: { start_timestamp: 1772614830 } });
    for (const report of [krknReport(), later, later, krknReport()]) await ingest(store, report);
    expect((await storedRuns(store)).map(({ id }) => id)).toEqual(["k1", "k1-1772614830"]);
  });
});

it.each([
  krknReport({
    scenario: {
      exit_status: 1,
      affected_pods: { error: "opensesame77 refused" },
      parameters: [{ bmc_password: "opensesame77" }],
    },
  }),
  meshFault({
    spec: { request_headers: { Authorization: "opensesame77" } },
    record: { injectedCount: 0, events: [{ operation: "Apply", type: "Failed", message: "opensesame77 refused" }] },
  }),
  record({ id: "https://ci:opensesame77@ci.test/1" }),
])("keeps no credential that a message or an id repeats (%#)", (document) => {
  const reading = read(document);
  expect(reading.runs).toHaveLength(1);
  expect(JSON.stringify(reading)).not.toContain("opensesame77");
});

describe("the Run record", () => {
  it("reads the example in its manual", () => {
    const page = readFileSync(new URL("../../docs/run-record.md", import.meta.url), "utf8");
    expect(outcome(/```json\n(.*?)```/s.exec(page)?.[1])).toBe("completed passed stop the primary→db");
  });

  it.each([
    [{ checks: undefined }, "completed inconclusive"],
    [{ status: "completed", checks: [{ name: "up", passed: false }] }, "deviated broke"],
    [{ status: "interrupted", x_ticket: 7 }, "interrupted inconclusive"],
    [{ faults: [{ name: "cut", services: ["svc:a", "shop/b", "postgres://u:pw@db:5432/x"] }] }, "cut→a,b,db"],
    [{ cheks: [] }, 'unknown field "cheks". Did you mean "checks"?'],
    [
      { faults: [{ name: "cut", service: "db" }] },
      'faults[0] has the unknown field "service". Did you mean "services"?',
    ],
    [{ chaosgraph_run: 2 }, "needs a newer ChaosGraph"],
    [{ chaosgraph_run: undefined }, 'Add "chaosgraph_run": 1'],
    [{ ended_at: "2020-01-01" }, "ended_at is before started_at"],
  ])("reads %j", (given, expected) => expect(outcome(record(given))).toContain(expected));

  it.each([0, 1, 2])("keeps the other lines when line %i of JSON Lines is cut short", (cut) => {
    const lines = ["a", "b", "c"].map((id) => JSON.stringify(record({ id })));
    const reading = read(`${lines.with(cut, lines[cut].slice(0, 50)).join("\n")}\n\n`);
    expect(reading.runs).toHaveLength(2);
    expect(reading.refused).toEqual([expect.stringContaining(`line ${cut + 1}: `)]);
  });

  it("is redacted", () => {
    const reading = read(
      record({ checks: [{ name: "up", passed: false, observed: "postgres://u:hunter22@db is down" }] }),
    );
    expect(reading.runs[0].checks[0].observed).toMatch(/db is down/);
    expect(JSON.stringify(reading)).not.toContain("hunter22");
  });
});
