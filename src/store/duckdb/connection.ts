import type * as DuckDb from "@duckdb/node-api";
import { ChaosGraphError, messageOf } from "../../base/errors.ts";
import type { Session, SqlParameter, SqlValue } from "../store.ts";
import { spillFolder } from "./spill.ts";

// One in-memory database lives as long as the process, and a store is attached to it only during an operation:
// attaching takes a millisecond, where opening a database takes thirty.

const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
};

/** The oldest format, so that the DuckDB 1.5 inside Tumult can open what we create. */
const CREATE = ", STORAGE_VERSION 'v1.0.0'";
/**
 * A checkpoint merges recent rows into one row group, in memory of about three times its bytes. At DuckDB's 122,880
 * rows, a group of runs' records would take gigabytes.
 */
const WRITE = ", ROW_GROUP_SIZE 16384";
const MODES = { read: ", READ_ONLY", write: WRITE, create: CREATE };

export type Mode = keyof typeof MODES;

/** A failure inside DuckDB, as opposed to one in the work that used it. */
export class DuckDbError extends Error {
  override name = "DuckDbError";
}

interface Instance {
  readonly api: typeof DuckDb;
  readonly instance: DuckDb.DuckDBInstance;
  readonly connection: DuckDb.DuckDBConnection;
}

let shared: Promise<Instance> | undefined;

async function startInstance(): Promise<Instance> {
  let api: typeof DuckDb;
  try {
    // Loaded on first use. It is CommonJS, whose exports a bundle gives only as the default.
    api = ((await import("@duckdb/node-api")) as unknown as { default: typeof DuckDb }).default;
  } catch (error) {
    throw new ChaosGraphError(`DuckDB cannot be loaded here (${messageOf(error)}). Install chaosgraph again.`);
  }
  const instance = await api.DuckDBInstance.create(":memory:", { ...SETTINGS, temp_directory: spillFolder() });
  return { api, instance, connection: await instance.connect() };
}

/** An attached store. Its holder has the file's lock until `detach`. */
export class Attachment implements Session {
  tables = new Set<string>();
  stamp = "";
  format = 0;
  readonly #duckdb: Instance;

  private constructor(started: Instance) {
    this.#duckdb = started;
  }

  /** One at a time: the caller takes care of that. */
  static async open(path: string, mode: Mode): Promise<Attachment> {
    shared ??= startInstance();
    const attachment = new Attachment(await shared);
    // Without the type, DuckDB would open a CSV or JSON file as if it were a database.
    await attachment.run(`ATTACH '${path.replaceAll("'", "''")}' AS store (TYPE duckdb${MODES[mode]}); USE store`);
    return attachment;
  }

  async listTables(): Promise<string[]> {
    const tables = await this.all<{ table_name: string }>(
      "SELECT table_name FROM duckdb_tables() WHERE database_name = 'store' AND schema_name = 'main'",
    );
    return tables.map(({ table_name }) => table_name);
  }

  /** Never fails: what was committed is in the log even if the closing checkpoint finds the disk full. */
  async detach(): Promise<void> {
    try {
      await this.run("USE memory; DETACH store");
    } catch {
      // Some errors invalidate the whole database. Closing it frees the lock, and the next operation starts another.
      shared = undefined;
      this.#duckdb.connection.closeSync();
      this.#duckdb.instance.closeSync();
    }
  }

  all<Row>(sql: string, ...parameters: SqlParameter[]): Promise<Row[]> {
    return asDuckDbError(async () => {
      const reader = await this.#duckdb.connection.runAndReadAll(...this.#bind(sql, parameters));
      return reader.getRowObjects() as Row[];
    });
  }

  async run(sql: string, ...parameters: SqlParameter[]): Promise<void> {
    await asDuckDbError(() => this.#duckdb.connection.run(...this.#bind(sql, parameters)));
  }

  async append(table: string, rows: readonly (readonly SqlValue[])[]): Promise<void> {
    if (rows.length === 0) return;
    await asDuckDbError(async () => {
      const appender = await this.#duckdb.connection.createAppender(table, "main", "store");
      try {
        for (const row of rows) {
          for (const cell of row) {
            if (typeof cell === "string") appender.appendVarchar(cell);
            else if (cell === null) appender.appendNull();
            else appender.appendBigInt(cell);
          }
          appender.endRow();
        }
        appender.flushSync();
      } finally {
        // Rows left in an appender would be written whenever it is collected.
        appender.clear();
        appender.closeSync();
      }
    });
  }

  #bind(statement: string, given: readonly SqlParameter[]): [string, DuckDb.DuckDBValue[]?, DuckDb.DuckDBType[]?] {
    if (given.length === 0) return [statement];
    const [sql, parameters] = inlineShortLists(statement, given);
    const { listValue, LIST, VARCHAR, BIGINT } = this.#duckdb.api;
    return [
      sql,
      parameters.map((value) => (typeof value === "object" ? listValue(value) : value)),
      parameters.map((value) =>
        typeof value === "object" ? LIST(VARCHAR) : typeof value === "string" ? VARCHAR : BIGINT,
      ),
    ];
  }
}

const SHORT_LIST = 16;

/** DuckDB joins a table with a list, which reads every row. It filters by `IN`, which can use an index and skip most. */
function inlineShortLists(statement: string, given: readonly SqlParameter[]): [string, SqlParameter[]] {
  let sql = statement;
  const parameters = [...given];
  given.forEach((value, index) => {
    const membership = `= ANY($${index + 1}::TEXT[])`;
    if (typeof value !== "object" || value.length > SHORT_LIST || !sql.includes(membership)) return;
    const [first, ...rest] = value;
    if (first === undefined) return;
    parameters[index] = first;
    const places = [index + 1, ...rest.map((item) => parameters.push(item))];
    sql = sql.split(membership).join(`IN (${places.map((place) => `$${place}`).join(", ")})`);
  });
  return [sql, parameters];
}

async function asDuckDbError<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw new DuckDbError(messageOf(cause), { cause });
  }
}
