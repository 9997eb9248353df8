import { ChaosGraphError } from "../base/errors.ts";

/** A database. The other files here hold the SQL, written once for every database. */
export interface Store {
  /** Where it is, in words that are safe to show. */
  readonly name: string;
  /** The files that hold it, which nothing else in this process may open. */
  readonly files: readonly string[];
  /** Differs after any write by any process; undefined while the store does not exist. It is asked on every call. */
  stamp(): Promise<string | undefined>;
  /**
   * Runs `work` on one consistent state. Never creates or changes anything. `patienceMs` is how long to wait for
   * another program's lock, for a caller that has something to fall back on.
   */
  read<T>(work: (session: Session) => Promise<T>, patienceMs?: number): Promise<T>;
  /** Runs `work` as one transaction with no other writer, creating or migrating the store first if need be. */
  write<T>(work: (session: Session) => Promise<T>): Promise<T>;
  /** What a write did that its user may not expect. Each is given once. */
  takeNotices?(): string[];
  close(): Promise<void>;
}

export type SqlValue = string | bigint | null;
export type SqlParameter = string | bigint | readonly string[];

export interface Session {
  /** The store's stamp when it was opened for this work. */
  readonly stamp: string;
  /** The store's format: 0 if only Tumult has written to it, and always today's during a write. */
  format: number;
  /** The names of the tables. A store of Tumult's has others than ours, and an old one has fewer. */
  readonly tables: Set<string>;
  /** Parameters are `$1`, `$2`. `BIGINT` arrives as `bigint`; select JSON as text. */
  all<Row>(sql: string, ...parameters: SqlParameter[]): Promise<Row[]>;
  run(sql: string, ...parameters: SqlParameter[]): Promise<void>;
  /** Adds many rows at once, each with a cell for every column in order. */
  append(table: string, rows: readonly (readonly SqlValue[])[]): Promise<void>;
}

export class StoreMissingError extends ChaosGraphError {
  override name = "StoreMissingError";

  constructor(store: string) {
    super(`store not found: ${store}. Fill it with: chaosgraph ingest <journal files or folders>`);
  }
}

/** The store is there, but cannot be reached just now. */
export class StoreBusyError extends ChaosGraphError {
  override name = "StoreBusyError";
}
