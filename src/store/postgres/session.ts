import type { PoolClient, QueryResult } from "pg";
import { columnsIn } from "../format/schema.ts";
import type { Session, SqlParameter, SqlValue } from "../store.ts";
import { toUserError } from "./errors.ts";

/** Our tables only: the database may be shared, and its `experiments` table is none of Tumult's. */
const OUR_TABLES = `SELECT relname::TEXT AS name FROM pg_catalog.pg_class
  WHERE relkind IN ('r', 'p') AND relname ~ '^(graph_nodes$|graph_edges$|chaosgraph_)' AND pg_table_is_visible(oid)`;

/** One transaction. */
export class PostgresSession implements Session {
  readonly tables = new Set<string>();
  stamp = "";
  format = 0;
  /** Whether any statement has changed a row. */
  changed = false;
  readonly #client: PoolClient;
  readonly #store: string;

  constructor(client: PoolClient, store: string) {
    this.#client = client;
    this.#store = store;
  }

  /** Runs the statements that open the transaction, and lists the tables in the same round trip. */
  async begin(statements: string): Promise<void> {
    for (const { name } of await this.all<{ name: string }>(`${statements}; ${OUR_TABLES}`)) this.tables.add(name);
  }

  async all<Row>(sql: string, ...parameters: SqlParameter[]): Promise<Row[]> {
    return (await this.#query(sql, parameters)).at(-1)?.rows ?? [];
  }

  async run(sql: string, ...parameters: SqlParameter[]): Promise<void> {
    await this.#query(sql, parameters);
  }

  /** One array a column, so that the statement is the same however many rows there are. */
  async append(table: string, rows: readonly (readonly SqlValue[])[]): Promise<void> {
    if (rows.length === 0) return;
    const columns = columnsIn(table);
    await this.#query(
      `INSERT INTO ${table} SELECT * FROM unnest(${columns.map(({ type }, at) => `$${at + 1}::${type}[]`).join(", ")})`,
      columns.map((_, at) => rows.map((row) => row[at])),
    );
  }

  async commit(): Promise<void> {
    const [result] = await this.#query("COMMIT", []);
    // PostgreSQL answers a commit with a rollback, and no error, if the work swallowed a failed statement.
    if (result?.command !== "COMMIT") throw toUserError(new Error("the transaction was rolled back"), this.#store);
  }

  async #query(sql: string, parameters: unknown[]): Promise<QueryResult[]> {
    try {
      const results = [await this.#client.query(sql, parameters)].flat();
      this.changed ||= results.some(({ command, rowCount }) => command !== "SELECT" && Boolean(rowCount));
      return results;
    } catch (error) {
      throw toUserError(error, this.#store);
    }
  }
}
