import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { formatTime } from "../../src/base/time.ts";
import { documentOf, Ingestion } from "../../src/ingest/ingestion.ts";
import { mapRun } from "../../src/mapping/map-run.ts";
import { nameOf } from "../../src/model/graph.ts";
import { readDocument } from "../../src/readers/registry.ts";
import { openStore } from "../../src/store/open.ts";
import { findRuns, ownRunIds } from "../../src/store/runs.ts";
import { scratch } from "../support/scratch.ts";

export const yaml = (value) => stringify(value, { aliasDuplicateObjects: false });
export const list = (...items) => ({ apiVersion: "v1", items, kind: "List" });
export const bytesOf = (content) =>
  Buffer.isBuffer(content)
    ? content
    : Buffer.from(typeof content === "string" ? content : JSON.stringify(content, null, 2));
export const read = (content) => readDocument(bytesOf(content));

/** `status verdict fault→services` */
export function gist(run) {
  const { status, verdict, injections } = mapRun(run).outline;
  const faults = injections.map(({ fault, hits }) => `${nameOf(fault)}→${hits.map((hit) => nameOf(hit.service))}`);
  return [status, verdict, ...faults].join(" ");
}

/** The gist of each run in a file, then why anything was skipped or refused. */
export function outcome(content) {
  const { runs, skipped, refused } = read(content);
  return [...runs.map(gist), ...skipped, ...refused].join("\n");
}

export function newStore() {
  const store = openStore(join(scratch(), "graph.duckdb"));
  onTestFinished(() => store.close());
  return store;
}

export async function ingest(store, content) {
  const ingestion = new Ingestion(store);
  await ingestion.add(documentOf("-", bytesOf(content)));
  return ingestion.finish();
}

export async function storedRuns(store) {
  if ((await store.stamp()) === undefined) return [];
  const { known } = await store.read(async (session) => findRuns(session, await ownRunIds(session), store.name));
  return oldestFirst([...known.values()].map(({ record }) => record.run));
}

export function oldestFirst(runs) {
  return runs.sort((a, b) => Number(BigInt(a.started_at_ns) - BigInt(b.started_at_ns)) || (a.id < b.id ? -1 : 1));
}

export const startOf = (run) => formatTime(BigInt(run.started_at_ns));

export const probe = (verdict, mode = "Continuous") => ({ name: "db-answers", mode, status: { verdict } });

export function litmusResult({
  job = "a",
  uid = "e1",
  passed = 1,
  failed = 0,
  verdict = "Pass",
  probes = [probe("Passed")],
  ...summary
} = {}) {
  return {
    apiVersion: "litmuschaos.io/v1alpha1",
    kind: "ChaosResult",
    metadata: {
      name: "db-chaos-pod-delete",
      namespace: "shop",
      uid: "r1",
      creationTimestamp: "2026-03-01T09:00:10Z",
      labels: { chaosUID: uid, "job-name": `pod-delete-${job}` },
    },
    spec: { engine: "db-chaos", experiment: "pod-delete" },
    status: {
      experimentStatus: { verdict, ...summary },
      history: { passedRuns: passed, failedRuns: failed, targets: [{ kind: "pod", name: "db-7c9b6d4f58-m4tzw" }] },
      probeStatuses: probes,
    },
  };
}

export function litmusEngine({
  job = "a",
  uid = "e1",
  created = "2026-03-01T09:00:00Z",
  ended = "2026-03-01T09:02:00Z",
  status = "Completed",
  ...spec
} = {}) {
  return {
    apiVersion: "litmuschaos.io/v1alpha1",
    kind: "ChaosEngine",
    metadata: { name: "db-chaos", namespace: "shop", uid, creationTimestamp: created },
    spec: { appinfo: { appns: "shop", applabel: "app=db" }, ...spec },
    status: {
      experiments: [{ name: "pod-delete", experimentPod: `pod-delete-${job}-x7k2p`, lastUpdateTime: ended, status }],
    },
  };
}

export function meshFault({
  kind = "NetworkChaos",
  metadata = {},
  spec = {},
  record = {},
  desiredPhase = "Stop",
} = {}) {
  return {
    apiVersion: "chaos-mesh.org/v1alpha1",
    kind,
    metadata: { name: "slow-db", namespace: "shop", uid: "m1", creationTimestamp: "2026-03-02T09:00:00Z", ...metadata },
    spec: { action: "delay", selector: { labelSelectors: { app: "db" } }, ...spec },
    status: {
      experiment: {
        desiredPhase,
        containerRecords: [{ id: "shop/db-0", phase: "Not Injected", injectedCount: 1, ...record }],
      },
    },
  };
}

export const ALARM = {
  source: "aws:cloudwatch:alarm",
  value: "arn:aws:cloudwatch:eu-west-1:111122223333:alarm:errors",
};
export const fisAction = (actionId, status = "completed", more = {}) => ({ actionId, state: { status }, ...more });

export function fisExperiment(overrides = {}) {
  return {
    experiment: {
      id: "EXP1",
      experimentTemplateId: "EXT1",
      state: { status: "completed" },
      startTime: "2026-03-03T09:00:00Z",
      targets: { it: { resourceTags: { Service: "db" } } },
      actions: { burn: fisAction("aws:ecs:task-cpu-stress", "completed", { targets: { Tasks: "it" } }) },
      stopConditions: [ALARM],
      ...overrides,
    },
  };
}

export function krknReport({ scenario = {}, ...telemetry } = {}) {
  const first = {
    scenario: "skew.yaml",
    scenario_type: "time_scenarios",
    start_timestamp: 1772614800,
    end_timestamp: 1772614860,
    exit_status: 0,
    parameters: { time_scenarios: [{ label_selector: "app=db", namespace: "shop" }] },
    ...scenario,
  };
  const health_checks = [{ url: "http://db/health", status: true }];
  return { telemetry: { scenarios: [first], run_uuid: "k1", job_status: true, health_checks, ...telemetry } };
}

export const krknLog = (report) =>
  `2026-03-04 09:00:00,000 [INFO] Starting kraken\n2026-03-04 09:01:00,000 [INFO] Chaos data:\n${bytesOf(report)}\n2026-03-04 09:01:01,000 [INFO] Done {ok}\n`;

export function record(overrides = {}) {
  return {
    chaosgraph_run: 1,
    title: "Game day",
    started_at: "2026-03-05T09:00:00Z",
    faults: [{ name: "flush", services: ["db"] }],
    checks: [{ name: "orders", passed: true }],
    ...overrides,
  };
}
