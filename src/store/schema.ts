import { ChaosGraphError } from "../base/errors.ts";
import { ARTICLE_NODES } from "../mapping/rows.ts";
import { beginEpoch, readMeta, writeMeta } from "./meta.ts";
import { addMissingNodes } from "./nodes.ts";
import type { Session } from "./store.ts";

export const FORMAT_VERSION = 1;

/** The first two are Tumult's, column for column. docs/store.md says what each is for. */
export const TABLES = {
  graph_nodes: "id TEXT PRIMARY KEY, kind TEXT NOT NULL, label TEXT NOT NULL, attrs JSON",
  graph_edges:
    "src TEXT NOT NULL, rel TEXT NOT NULL, dst TEXT NOT NULL, run_id TEXT NOT NULL, ts BIGINT NOT NULL, attrs JSON",
  chaosgraph_meta: "key TEXT PRIMARY KEY, value TEXT NOT NULL",
  chaosgraph_runs: `run_id TEXT NOT NULL, ts BIGINT NOT NULL, title TEXT NOT NULL, outline TEXT NOT NULL,
    revision BIGINT NOT NULL, record TEXT NOT NULL`,
  chaosgraph_outlines: "digest TEXT NOT NULL, outline TEXT NOT NULL",
  chaosgraph_definitions:
    "digest TEXT NOT NULL, title TEXT NOT NULL, path TEXT NOT NULL, state TEXT NOT NULL, record TEXT NOT NULL",
  chaosgraph_files: "digest TEXT NOT NULL, runs BIGINT NOT NULL",
  chaosgraph_forgotten: "run_id TEXT NOT NULL",
} as const;

export interface Column {
  readonly name: string;
  readonly type: string;
}

/** The columns of one of `TABLES`, in order. */
export function columnsIn(table: string): Column[] {
  return TABLES[table as keyof typeof TABLES].split(",").map((column) => {
    const [name = "", type = ""] = column.trim().split(" ");
    return { name, type };
  });
}

/** The store's format version, or 0 if we have never written to it. Refuses one that is newer than this program. */
export async function checkFormat(session: Session, store: string): Promise<number> {
  const version = Number((await readMeta(session)).format_version ?? 0);
  if (version <= FORMAT_VERSION) return version;
  throw new ChaosGraphError(
    `${store} was written by a newer ChaosGraph (store format ${version}; this one knows ${FORMAT_VERSION}). ` +
      "It is untouched. Upgrade chaosgraph to use it.",
  );
}

/** Adds what is missing and changes nothing else, so that it suits a new store and any of Tumult's alike. */
export async function ensureSchema(session: Session, store: string): Promise<void> {
  const version = await checkFormat(session, store);
  const missing = Object.entries(TABLES).filter(([table]) => !session.tables.has(table));
  if (version === FORMAT_VERSION && missing.length === 0) return;

  if (session.tables.has("graph_edges") && !(await columnsOf(session, "graph_edges")).includes("attrs")) {
    await session.run("ALTER TABLE graph_edges ADD COLUMN attrs JSON");
  }
  for (const [table, columns] of missing) {
    await session.run(`CREATE TABLE ${table} (${columns})`);
    session.tables.add(table);
  }
  await addMissingNodes(session, ARTICLE_NODES);
  await writeMeta(session, "format_version", String(FORMAT_VERSION));
  await beginEpoch(session);
}

export async function columnsOf(session: Session, table: string): Promise<string[]> {
  const rows = await session.all<{ name: string }>(
    `SELECT column_name::TEXT AS name FROM information_schema.columns
     WHERE table_catalog = current_database() AND table_schema = current_schema() AND table_name = $1`,
    table,
  );
  return rows.map(({ name }) => name);
}

/** An expression for an edge's attrs as text. Tumult's second schema has no such column. */
export async function edgeAttrs(session: Session): Promise<string> {
  const present = session.tables.has("chaosgraph_meta") || (await columnsOf(session, "graph_edges")).includes("attrs");
  return present ? "attrs::TEXT" : "NULL::TEXT";
}

/** Whether Tumult keeps its own runs here. */
export function isTumultStore(session: Session): boolean {
  return session.tables.has("experiments") && session.tables.has("activity_results");
}
