import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Pool, QueryConfig } from "pg";
import { codeOf } from "../../base/errors.ts";
import { readMeta, writeMeta } from "../format/meta.ts";
import { formatOf, needsMigration } from "../format/migrate.ts";
import { type Session, type Store, StoreBusyError, StoreMissingError } from "../store.ts";
import { parseAddress } from "./address.ts";
import { toUserError } from "./errors.ts";
import { POSTGRES_WAIT_MS, startPool } from "./pool.ts";
import { PostgresSession } from "./session.ts";
import { migratePostgres } from "./tables.ts";

const UNDEFINED_TABLE = "42P01";
/** Any number would do, as long as every version of ChaosGraph takes the same. */
const WRITE_LOCK = 0x63_68_61_6f_73;

// No setting, lock or prepared statement outlives a transaction, so a connection pooler such as PgBouncer works.
const BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off";
// Read committed, so that a writer sees the work of the one it waited for. One that goes silent loses the lock.
const BEGIN_WRITE = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; SET LOCAL lock_timeout = '60s';
  SET LOCAL idle_in_transaction_session_timeout = '45s'; SELECT pg_advisory_xact_lock(${WRITE_LOCK})`;

const STAMP: QueryConfig & { query_timeout: number } = {
  text: "SELECT value FROM chaosgraph_meta WHERE key = 'stamp'",
  query_timeout: POSTGRES_WAIT_MS,
};

/** A store in a PostgreSQL database, which any number of processes share. */
export class PostgresStore implements Store {
  readonly name: string;
  readonly files: readonly string[] = [];
  readonly #url: string;
  #pool: Promise<Pool> | undefined;
  readonly #queueWrite = pLimit(1);

  constructor(location: string) {
    ({ name: this.name, url: this.#url } = parseAddress(location));
  }

  async stamp(): Promise<string | undefined> {
    try {
      const { rows } = await (await this.#connections()).query<{ value: string }>({ ...STAMP });
      return rows[0]?.value;
    } catch (error) {
      if (codeOf(error) === UNDEFINED_TABLE) return undefined;
      throw toUserError(error, this.name);
    }
  }

  read<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#transaction(BEGIN_READ, async (session) => {
      if (!session.tables.has("chaosgraph_meta")) throw new StoreMissingError(this.name);
      return work(session);
    });
  }

  /** Our own writes queue here, where waiting takes no connection from the readers. */
  write<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#queueWrite(() =>
      this.#transaction(BEGIN_WRITE, async (session) => {
        if (needsMigration(session)) await migratePostgres(session, this.name);
        const result = await work(session);
        if (session.changed) await writeMeta(session, "stamp", randomUUID());
        return result;
      }),
    );
  }

  async close(): Promise<void> {
    await this.#queueWrite(() => undefined);
    const pool = this.#pool;
    this.#pool = undefined;
    await (await pool)?.end();
  }

  async #transaction<T>(begin: string, work: (session: PostgresSession) => Promise<T>): Promise<T> {
    const client = await this.#connections()
      .then((pool) => pool.connect())
      .catch((error: unknown) => Promise.reject(toUserError(error, this.name)));
    const session = new PostgresSession(client, this.name);
    let broken = false;
    try {
      await session.begin(begin);
      const meta = await readMeta(session);
      session.stamp = meta.stamp ?? "";
      session.format = formatOf(meta, this.name);
      const result = await work(session);
      await session.commit();
      return result;
    } catch (error) {
      // Hanging up rolls back too, and needs no answer from a database that may give none.
      broken = error instanceof StoreBusyError;
      if (!broken) {
        await session.run("ROLLBACK").catch(() => {
          broken = true;
        });
      }
      throw error;
    } finally {
      client.release(broken);
    }
  }

  #connections(): Promise<Pool> {
    this.#pool ??= startPool(this.#url);
    return this.#pool;
  }
}
