import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { madeOnce } from "../support/lifetime.ts";
import { describeEngines } from "../support/postgres.ts";
import { describePrometheus, startPrometheus } from "../support/prometheus.ts";
import { rowsOf } from "../support/team.ts";
import { otlpOn, recordOn, TOPOLOGY, timeOn } from "./drill.ts";
import { measuredStore } from "./measured-store.ts";

async function storeWith(records: readonly object[], topology = TOPOLOGY, location?: string) {
  const store = measuredStore(location);
  if (topology) await store.declare(topology);
  await store.add(records);
  const measure = (traces: readonly string[], args = {}) =>
    store.ask("measure", { paths: traces.map((text) => store.file(text)), ...args });
  return { ...store, measure, explain: (day: number) => store.ask("explain", { node_id: `run:day-${day}` }) };
}

const check = (passed: boolean) => ({ checks: [{ name: "orders", passed, phase: "during", services: ["api"] }] });

describeEngines("a measurement", (newStore) => {
  it("gives a verdict, proofs and counts, which survive ingest, rebuild and store copy", async () => {
    const { ask, add, measure, explain, text, store } = await storeWith([recordOn(1)], TOPOLOGY, await newStore());
    expect((await explain(1)).reason).toContain("`chaosgraph measure`");
    const reason = "api: 120 of 124 requests failed or took over 1 s (0 of 240 before)";
    expect(await measure([otlpOn(1, ["api"])])).toEqual({
      measured: 1,
      runs: [{ run: "run:day-1", verdict: "broke", reason }],
      skipped: [],
    });
    const { measured, recovery_s } = await explain(1);
    const counts = { requests: 124, bad: 120, baseline_requests: 240, baseline_bad: 0 };
    expect(measured[0]).toMatchObject({ service: "svc:api", outcome: "failed", version: "1.1", ...counts });
    expect(recovery_s).toBe(0);
    expect(await text("explain", { node_id: "run:day-1" })).toContain(`measured, failed: ${reason}`);
    const proofs = (await ask("dependencies", { as_of: "2026-01-02" })).dependencies.flatMap(({ from, proofs }) =>
      proofs.map(({ state, by }) => [from, state, by].join(" ")),
    );
    expect(proofs).toEqual(["svc:api broke measurement", "svc:web survived measurement"]);
    expect(JSON.stringify(await rowsOf(store, "SELECT record FROM chaosgraph_runs"))).not.toContain("lovelace");

    expect(await add(recordOn(1), { environment: "staging" })).toMatchObject({ upgraded: 1 });
    await ask("rebuild");
    const copy = await newStore();
    await ask("store copy", { from: store, to: copy });
    expect(await measuredStore(copy).ask("explain", { node_id: "run:day-1" })).toMatchObject({
      verdict: "broke",
      measured,
    });
    expect(await measure([otlpOn(1)])).toMatchObject({ measured: 0, skipped: [] });
    expect((await measure([otlpOn(1)], { again: true })).runs).toMatchObject([{ verdict: "passed" }]);
  });
});

describe("a measured break", () => {
  it("overrules its tool's pass, and is cleared by a measured pass alone", async () => {
    const { measure, pairs, text } = await storeWith([1, 2, 3].map((day) => recordOn(day, check(true))));
    await measure([otlpOn(1, ["api"])]);
    expect(await pairs()).toMatchObject({ "api>db": "broke" });
    expect(await text("explain", { node_id: "run:day-3" })).toContain("has no measurement in which api held");
    expect(await text("check", {})).toContain("at no smaller a size, and `measure` it");
    await measure([otlpOn(2)]);
    expect(await pairs()).toMatchObject({ "api>db": "survived" });
  });

  it("is only suspected if another run's fault overlapped", async () => {
    const other = recordOn(1, { id: "other", title: "Other", faults: [{ name: "stop mail", services: ["mail"] }] });
    const { measure, pairs } = await storeWith([recordOn(1), other]);
    await measure([otlpOn(1, ["api"])], { run: ["day-1"] });
    expect(await pairs()).toMatchObject({ "api>db": "suspected" });
  });

  it("of a front door that was hit is a break, and that of any other service hit is none", async () => {
    const hitting = (day: number, name: string) =>
      recordOn(day, { title: name, faults: [{ name: "starve", services: [name], category: "resource" }] });
    const { measure } = await storeWith([hitting(1, "web"), hitting(2, "api"), hitting(3, "web")]);
    const { runs } = await measure([otlpOn(1, ["web"]), otlpOn(2, ["api"]), otlpOn(3)]);
    expect(runs.map(({ verdict }) => verdict)).toEqual(["broke", "passed", "passed"]);
  });
});

it.each([
  ["a failed check", check(false)],
  ["a break that names no check", { status: "deviated" }],
])("does not clear %s of the tool's by a measurement alone", async (_, failure) => {
  const { measure, ask } = await storeWith([recordOn(1, failure), recordOn(2)]);
  const { runs } = await measure([otlpOn(1), otlpOn(2)]);
  expect(runs.map(({ verdict }) => verdict)).toEqual(["broke", "passed"]);
  expect((await ask("explain", { node_id: "run:day-2" })).notice).toContain("does not clear the break of run:day-1");
});

it("says what a measurement lacked, and shares one outline among runs that fared alike", async () => {
  const topology = `${TOPOLOGY}[[service]]\nname = "batch"\ndepends_on = ["db"]\n`;
  const { measure, ask, store } = await storeWith([recordOn(1), recordOn(2)], topology);
  await measure([otlpOn(1), otlpOn(2)]);
  const { dependencies } = await ask("dependencies", { service: "batch" });
  expect(dependencies[0].reason).toMatch(
    /^run:day-2 was measured, but for batch the measurement has no requests of it/,
  );
  expect(await rowsOf(store, "SELECT digest FROM chaosgraph_outlines")).toHaveLength(1);
});

it("judges by a service's own limits", async () => {
  const { measure, declare, explain } = await storeWith(
    [recordOn(1)],
    TOPOLOGY.replace('"web"', '"web"\nslow_ms = 10'),
  );
  await measure([otlpOn(1)]);
  const web = (await explain(1)).measured.find(({ service }) => service === "svc:web");
  expect(web.reason).toMatch(/took over 10 ms \(240 of 240 before\); it was unwell before/);
  await expect(declare(`${TOPOLOGY}tolerated_percent = "5"`)).rejects.toThrow(
    /tolerated_percent must be a number from 0/,
  );
});

it("takes the paths from the telemetry when there is no topology", async () => {
  const { measure, pairs } = await storeWith([recordOn(1)], "");
  await measure([otlpOn(1, ["api"])]);
  expect(await pairs()).toEqual({ "api>db": "broke", "web>db": "survived" });
});

it("stops counting a pass once a correction says that the run hit something else", async () => {
  const { measure, add, explain } = await storeWith([recordOn(1)]);
  await measure([otlpOn(1)]);
  await add(recordOn(1), { service: "api" });
  expect((await explain(1)).verdict).toBe("inconclusive");
  expect(await measure([otlpOn(1)])).toMatchObject({ measured: 1 });
});

it("needs an environment where the runs have several, and measures those with none along with any", async () => {
  const records = [recordOn(1, { environment: "staging" }), recordOn(2, { environment: "prod" }), recordOn(3)];
  const { measure } = await storeWith(records);
  const traces = [1, 2, 3].map((day) => otlpOn(day));
  await expect(measure(traces)).rejects.toThrow(/several: prod, staging\. Name one with --environment/);
  expect((await measure(traces, { environment: "Staging" })).runs.map(({ run }) => run)).toEqual([
    "run:day-1",
    "run:day-3",
  ]);
  await expect(measure(traces)).rejects.toThrow(/several/);
});

it("says why it skips a run, and what to do with telemetry that is given to ingest", async () => {
  const faults = (fault: object) => ({ faults: [{ name: "stop it", ...fault }] });
  const records = [
    recordOn(1, faults({})),
    recordOn(2, faults({ outcome: "failed" })),
    recordOn(3, {
      ...faults({ services: ["mail"] }),
      started_at: "2026-01-03T10:01:30Z",
      ended_at: "2026-01-03T10:01:50Z",
    }),
  ];
  const { measure, ask, file } = await storeWith(records);
  const { measured, skipped } = await measure([otlpOn(3)]);
  expect([measured, ...skipped.map(({ reason }) => reason)]).toEqual([
    0,
    expect.stringContaining("Ingest it again with --service"),
    "no fault was applied",
    expect.stringMatching(/no requests to the service hit or its dependents \(mail\).*names api, db, web/),
  ]);
  const paths = ['{"type":"Metric","data":{},"metric":"vus"}\n', '# TYPE up gauge\nup{job="a"} 1\n'].map((text) =>
    file(text),
  );
  const { refused } = await ask("ingest", { paths });
  expect(refused.map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringContaining("chaosgraph measure")));
});

/** Four minutes of one counter around the fault of a day, at two requests a second. */
function recording(day: number, name: string, labelSets: readonly string[]) {
  return labelSets.flatMap((labels) =>
    Array.from({ length: 25 }, (_, at) => `${name}{${labels}} ${20 * at} ${timeOn(day, 10 * at - 120) / 1000}`),
  );
}

const server = madeOnce(() => {
  const own = ["api", "db"].map((name) => `component="${name}",result="ok",cluster="eu"`);
  const days = [
    [
      ...recording(2, "acme_calls_total", own),
      ...recording(2, "acme_seconds_count", own),
      ...recording(2, "acme_seconds_sum", own).map((line) => line.replace(/\} \d+/, "} 0")),
    ],
    recording(3, "http_requests_total", ['job="orders-v2",code="200"']),
  ];
  return startPrometheus(days.map((lines) => `${lines.join("\n")}\n# EOF\n`));
});

describePrometheus("the first contact with a Prometheus", () => {
  it("says which of its needs is not met, lists what it found, and stores nothing", async () => {
    const prometheus = await server();
    const recent = { started_at: new Date().toISOString(), ended_at: new Date(Date.now() + 60_000).toISOString() };
    const { ask } = await storeWith([recordOn(1), recordOn(2), recordOn(3), recordOn(4, recent)]);
    const { measured, skipped } = await ask("measure", { prometheus });
    expect([measured, ...skipped.map(({ reason }) => reason)]).toEqual([
      0,
      expect.stringContaining("older than its retention"),
      expect.stringMatching(/no known metric.* It has acme_calls_total\. Describe yours with --metrics/),
      expect.stringMatching(/It has http_requests_total\. It names orders-v2, which the topology does not/),
      expect.stringContaining("too recent"),
    ]);
  });

  it("takes a team's own metrics, narrowed by a selector, and stores nothing in a dry run", async () => {
    const prometheus = await server();
    const { ask, file, folder } = await storeWith([recordOn(2)]);
    const row =
      '[[metric]]\nrequests = "acme_calls_total"\nduration = "acme_seconds"\nservice = "component"\nfailed = { result = "error" }';
    const measure = (args: object) => ask("measure", { prometheus, metrics: file(row, "toml"), ...args });
    expect(await measure({ dry_run: true })).toMatchObject({
      ...{ measured: 0, measurable: 1, metrics: ["acme_calls_total"], services: ["svc:api", "svc:db"], unmatched: [] },
    });
    expect((await measure({ selector: 'cluster="us"' })).skipped[0].reason).toContain("that match --selector");
    await expect(measure({ selector: "cluster=eu" })).rejects.toThrow(/--selector must be label matchers/);
    await expect(measure({ metrics: join(folder, "none.toml") })).rejects.toThrow(/none\.toml: no such file/);
    expect((await measure({ selector: 'cluster="eu"' })).runs).toEqual([{ run: "run:day-2", verdict: "passed" }]);
  });
});

it("finds dependencies in client metrics", async () => {
  const { ask, file } = measuredStore();
  const lines = [
    'http_client_request_duration_seconds_count{job="shop/web",server_address="api"} 12',
    'http_client_request_duration_seconds_sum{job="shop/web",server_address="api"} 99',
    'db_client_operation_duration_seconds_count{service_name="api",db_system_name="postgresql"} 5',
    'response_total{direction="outbound",deployment="api",dst_service="mail"} 3',
    'response_total{direction="inbound",deployment="api",authority="other"} 3',
  ];
  await ask("topology import", { paths: [file(lines.join("\n"), "prom")] });
  const { dependencies } = await ask("dependencies");
  expect(dependencies.flatMap(({ from, to, via }) => (via ? `${from} ${to} ${via}` : [])).sort()).toEqual([
    "svc:api svc:mail 3 calls",
    "svc:api svc:postgresql 5 calls",
    "svc:web svc:api 12 calls",
  ]);
});

it("takes a bare Chaos Mesh fault to a proof, by the times of its records", async () => {
  const at = (second: number) => new Date(timeOn(1, second)).toISOString();
  const events = [
    { operation: "Apply", type: "Succeeded", timestamp: at(0) },
    { operation: "Recover", type: "Succeeded", timestamp: at(60) },
  ];
  const record = {
    id: "shop/db-0",
    selectorKey: ".",
    phase: "Not Injected",
    injectedCount: 1,
    recoveredCount: 1,
    events,
  };
  const fault = {
    ...{ apiVersion: "chaos-mesh.org/v1alpha1", kind: "PodChaos" },
    metadata: { name: "lose-db", namespace: "shop", uid: "u-1", creationTimestamp: at(0) },
    spec: { action: "pod-failure", mode: "all", duration: "1m", selector: { labelSelectors: { app: "db" } } },
    status: {
      conditions: [
        { type: "AllRecovered", status: "True" },
        { type: "Selected", status: "True" },
      ],
      experiment: { desiredPhase: "Stop", containerRecords: [record] },
    },
  };
  const { measure, pairs, text } = await storeWith([fault]);
  expect(await text("explain", { node_id: "run:u-1" })).toContain("chaos-mesh::pod-failure on app=db in shop");
  expect((await measure([otlpOn(1)])).runs).toMatchObject([{ verdict: "passed" }]);
  expect(await pairs()).toEqual({ "api>db": "survived", "web>api": "unproven", "web>db": "survived" });
});

describe("telemetry that names its environment", () => {
  const inEnvironment = (name: string, traces: string) =>
    traces.replaceAll(
      '"resource":{"attributes":[',
      `$&{"key":"deployment.environment.name","value":{"stringValue":"${name}"}},`,
    );

  it("skips a run whose services it has in two, and names them", async () => {
    const { measure } = await storeWith([recordOn(1), recordOn(2)]);
    const staging = inEnvironment("staging", `${otlpOn(1, ["api"])}\n${otlpOn(2)}`);
    const production = inEnvironment("production", otlpOn(1).replaceAll('"traceId":"', "$&ff"));
    expect(await measure([staging, production])).toMatchObject({
      runs: [{ run: "run:day-2", verdict: "passed" }],
      skipped: [{ run: "run:day-1", reason: expect.stringContaining("or namespaces (production, staging)") }],
    });
  });

  it("passes no run of another, though its own may be spelt otherwise", async () => {
    const { measure } = await storeWith([
      recordOn(1, { environment: "staging" }),
      recordOn(2, { environment: "production" }),
    ]);
    const measureAs = (name: string) => measure([inEnvironment(name, otlpOn(1))], { environment: "staging" });
    expect(await measureAs("Production")).toMatchObject({
      measured: 0,
      skipped: [{ run: "run:day-1", reason: expect.stringContaining("in production, which is not where the run was") }],
    });
    expect((await measureAs("stg")).runs).toMatchObject([{ run: "run:day-1", verdict: "passed" }]);
  });
});
