import { readFileSync, writeFileSync } from "node:fs";
import { sql } from "./duckdb.ts";

export const TUMULT_VERSIONS = ["v1", "v2", "v3", "lake"] as const;
export type TumultVersion = (typeof TUMULT_VERSIONS)[number];

export interface TumultRun {
  readonly id: string;
  readonly title: string;
  readonly status: "completed" | "deviated" | "aborted";
  readonly minute: number;
  /** Whether it had a hypothesis. */
  readonly checked?: boolean;
}

export const TUMULT_RUNS: readonly TumultRun[] = [
  { id: "t-pass", title: "Slow database", status: "completed", minute: 1 },
  { id: "t-pass-2", title: "Slow database", status: "completed", minute: 2 },
  { id: "t-broke", title: "Slow database", status: "deviated", minute: 3 },
  { id: "t-aborted", title: "Slow database", status: "aborted", minute: 4 },
  { id: "t-blind", title: "No hypothesis", status: "completed", minute: 5, checked: false },
];

const madeBefore = new Map<string, Uint8Array>();

/** Makes a store with the tables, indexes and rows that a release of Tumult would leave. */
export async function tumultStore(path: string, version: TumultVersion, runs = TUMULT_RUNS) {
  const key = JSON.stringify([version, runs]);
  if (madeBefore.has(key)) writeFileSync(path, madeBefore.get(key));
  else {
    await fill(path, version, runs);
    madeBefore.set(key, readFileSync(path));
  }
  return path;
}

async function fill(path: string, version: TumultVersion, runs: readonly TumultRun[]) {
  const lake = version === "lake";
  const graph = `
    CREATE TABLE graph_nodes (id TEXT PRIMARY KEY, kind TEXT NOT NULL, label TEXT NOT NULL, attrs JSON);
    CREATE INDEX idx_graph_nodes_kind ON graph_nodes (kind);
    CREATE TABLE graph_edges (src TEXT NOT NULL, rel TEXT NOT NULL, dst TEXT NOT NULL, run_id TEXT NOT NULL,
      ts BIGINT NOT NULL ${version === "v2" ? "" : ", attrs JSON"});
    CREATE INDEX idx_graph_edges_src ON graph_edges (src);
    CREATE INDEX idx_graph_edges_dst ON graph_edges (dst);
    CREATE INDEX idx_graph_edges_run ON graph_edges (run_id);`;
  await sql(
    path,
    `CREATE TABLE schema_meta (key VARCHAR PRIMARY KEY, value BIGINT NOT NULL);
     INSERT INTO schema_meta VALUES ('version', ${lake ? 26 : version.slice(1)});
     CREATE TABLE experiments (experiment_id VARCHAR NOT NULL, title VARCHAR NOT NULL, status VARCHAR NOT NULL,
       started_at_ns BIGINT NOT NULL, ended_at_ns BIGINT NOT NULL, duration_ms UBIGINT NOT NULL,
       method_step_count BIGINT NOT NULL, rollback_count BIGINT NOT NULL, hypothesis_before_met BOOLEAN,
       hypothesis_after_met BOOLEAN, estimate_accuracy DOUBLE, resilience_score DOUBLE
       ${lake ? ", test_kind VARCHAR, mttr_s DOUBLE" : ""});
     CREATE UNIQUE INDEX idx_experiments_id ON experiments (experiment_id);
     CREATE TABLE activity_results (experiment_id VARCHAR NOT NULL, name VARCHAR NOT NULL,
       activity_type VARCHAR NOT NULL, status VARCHAR NOT NULL, started_at_ns BIGINT NOT NULL,
       duration_ms UBIGINT NOT NULL, output VARCHAR, error VARCHAR, phase VARCHAR NOT NULL);
     CREATE INDEX idx_activities_experiment_id ON activity_results (experiment_id);
     ${version === "v1" ? "" : graph}
     ${lake ? "CREATE TABLE spans (name VARCHAR); INSERT INTO spans VALUES ('GET /');" : ""}
     ${runs.map((run) => tumultInserts(version, run)).join("\n")}`,
  );
}

/** What Tumult writes for a run that injects latency towards a URL with credentials, and then stops its proxy. */
export function tumultInserts(version: TumultVersion, { id, title, status, minute, checked = true }: TumultRun) {
  const ts = BigInt(Date.UTC(2026, 0, 1, 0, minute)) * 1_000_000n + 123n;
  const ran = status !== "aborted";
  const met = [checked ? ran : null, checked && ran ? status === "completed" : null];
  const activities = [
    checked && ["healthy", "probe", ran, "hypothesis_before"],
    ran && ["slow-down", "action", true, "method"],
    ran && ["stop-proxy", "action", true, "method"],
    checked && ran && ["healthy", "probe", status === "completed", "hypothesis_after"],
  ].filter(Boolean);
  const statements = [
    `INSERT INTO experiments VALUES ('${id}', '${title}', '${status}', ${ts}, ${ts}, 900, 2, 0, ${met[0]}, ${met[1]},
       NULL, NULL ${version === "lake" ? ", 'chaos', 1.5" : ""})`,
    ...activities.map(
      ([name, type, ok, phase], index) =>
        `INSERT INTO activity_results VALUES ('${id}', '${name}', '${type}', '${ok ? "succeeded" : "failed"}',
           ${ts + BigInt(index)}, 1, '${ok ? "ok" : "down"}', NULL, '${phase}')`,
    ),
  ];
  if (version !== "v1") {
    const [exp, svc, article] = [`exp:${title}`, "svc:app:hunter2@db", "compliance:DORA/Art.25"];
    const [fault, cleanup] = ["inject_latency", "stop_proxy"].map((name) => `fault:tumult-net::${name}`);
    const nodes = [
      [exp, "experiment", title, "{}"],
      [fault, "fault", fault.slice(6), '{"plugin":"tumult-net","function":"inject_latency"}'],
      [cleanup, "fault", cleanup.slice(6), '{"plugin":"tumult-net","function":"stop_proxy"}'],
      [svc, "service", svc.slice(4), "{}"],
      [`run:${id}`, "journal", status, `{"status":"${status}","started_at_ns":${ts},"duration_ms":900}`],
      status !== "completed" && [`dev:${id}`, "deviation", status, `{"status":"${status}"}`],
      version !== "v2" && [article, "compliance_article", "DORA Art. 25", '{"framework":"DORA"}'],
    ];
    const edges = [
      [exp, "yielded", `run:${id}`],
      [exp, "injects", fault],
      [exp, "injects", cleanup],
      [exp, "targets", svc],
      [fault, "observed_on", svc],
      status !== "completed" && [`run:${id}`, "exhibited", `dev:${id}`],
      version !== "v2" && [exp, "maps_to_compliance", article],
      version !== "v2" && status === "completed" && [exp, "evidences", article],
    ];
    const cells = (row) => row.map((cell) => `'${cell}'`).join(", ");
    statements.push(
      ...nodes.filter(Boolean).map((node) => `INSERT OR IGNORE INTO graph_nodes VALUES (${cells(node)})`),
      ...edges
        .filter(Boolean)
        .map(
          (edge) =>
            `INSERT INTO graph_edges VALUES (${cells(edge)}, '${id}', ${ts} ${version === "v2" ? "" : ", '{}'"})`,
        ),
    );
  }
  return `${statements.join(";\n")};`;
}
