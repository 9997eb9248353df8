import type { Session } from "../store.ts";
import { MIGRATIONS } from "./migrations.ts";

export const FORMAT_VERSION = MIGRATIONS.length;

export interface Column {
  readonly table: string;
  readonly name: string;
  readonly type: string;
  /** As `CREATE TABLE` takes it. */
  readonly sql: string;
  /** The format that added it to its table; 0 if the table always had it. */
  readonly addedIn: number;
}

function parseColumns(byTable: Readonly<Record<string, string>> = {}, addedIn = 0): Column[] {
  return Object.entries(byTable).flatMap(([table, columns]) =>
    columns.split(/,\s*/).map((sql) => {
      const [name = "", type = ""] = sql.split(" ");
      return { table, name, type, sql, addedIn };
    }),
  );
}

const COLUMNS = MIGRATIONS.flatMap(({ tables, columns }, index) => [
  ...parseColumns(tables),
  ...parseColumns(columns, index + 1),
]);

/** The tables of today's format. */
export const TABLES = [...new Set(COLUMNS.map(({ table }) => table))];

/** A table's columns in today's format, in order. */
export function columnsIn(table: string): Column[] {
  return COLUMNS.filter((column) => column.table === table);
}

/** SQL that reads a column in a store of any format: where it is missing, the value that migrating would give it. */
export function selectColumn(session: Session, table: string, name: string): string {
  const column = columnsIn(table).find((one) => one.name === name);
  if (!column || column.addedIn <= session.format) return name;
  return `${column.sql.split(" DEFAULT ")[1] ?? "NULL"}::${column.type}`;
}

/** Asks the database, for tables whose columns depend on the version of Tumult that made them. */
export async function hasColumn(session: Session, table: string, name: string): Promise<boolean> {
  const rows = await session.all(
    `SELECT 1 FROM information_schema.columns
     WHERE table_catalog = current_database() AND table_schema = current_schema() AND table_name = $1 AND column_name = $2`,
    table,
    name,
  );
  return rows.length > 0;
}

/** SQL for an edge's attrs as text. Tumult's second schema has no such column. */
export async function edgeAttrs(session: Session): Promise<string> {
  const present = session.tables.has("chaosgraph_meta") || (await hasColumn(session, "graph_edges", "attrs"));
  return present ? "attrs::TEXT" : "NULL::TEXT";
}

/** Whether Tumult keeps its own runs here. */
export function isTumultStore(session: Session): boolean {
  return session.tables.has("experiments") && session.tables.has("activity_results");
}
