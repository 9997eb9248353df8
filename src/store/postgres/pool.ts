import type { Client, ClientConfig, Pool, PoolClient } from "pg";
import { messageOf } from "../../base/errors.ts";
import { StoreBusyError } from "../store.ts";
import type { PostgresAddress } from "./address.ts";
import { toUserError } from "./errors.ts";
import { tlsAttempts } from "./tls.ts";

/** For a connection, or for a query that is always quick. */
export const POSTGRES_WAIT_MS = 10_000;
/**
 * Longer than a writer waits for its turn. After a failover that leaves the old host silent, TCP would keep trying for
 * a quarter of an hour, with all of this process's writes queued behind it.
 */
const STATEMENT_MS = 120_000;

/** The connections to one database: a pool for each way of connecting that its sslmode allows. */
export class Connections {
  readonly #address: PostgresAddress;
  /** The way that worked last comes first. */
  #pools: Promise<Pool[]> | undefined;

  constructor(address: PostgresAddress) {
    this.#address = address;
  }

  async take(): Promise<PoolClient> {
    const { name } = this.#address;
    this.#pools ??= startPools(this.#address);
    const pools = await this.#pools.catch((error: unknown) => {
      // A certificate's file may be there next time.
      this.#pools = undefined;
      throw toUserError(error, name);
    });
    const failures: unknown[] = [];
    for (const pool of [...pools]) {
      try {
        const client = await pool.connect();
        if (pools[0] !== pool) pools.reverse();
        return client;
      } catch (error) {
        failures.push(error);
        if (toUserError(error, name) instanceof StoreBusyError) break;
      }
    }
    // That the server turns one way down says less than what went wrong with the other.
    const other = (than: RegExp): unknown => failures.find((error) => !than.test(messageOf(error)));
    const telling = other(/not support SSL|no pg_hba.conf entry/) ?? other(/not support SSL/);
    throw toUserError(telling ?? failures[0], name);
  }

  async close(): Promise<void> {
    const pools = this.#pools?.catch(() => []);
    this.#pools = undefined;
    await Promise.all(((await pools) ?? []).map((pool) => pool.end()));
  }
}

async function startPools({ url, tls }: PostgresAddress): Promise<Pool[]> {
  const { default: pg } = await import("pg");
  const attempts = await tlsAttempts(tls, new pg.Client(url).host);
  return attempts.map((ssl) => startPool(pg, { connectionString: url, ssl }));
}

function startPool(pg: typeof import("pg").default, config: ClientConfig): Pool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, BigInt);
  const pool = new pg.Pool({
    Client: closingFailedLogins(pg.Client),
    ...config,
    types,
    fallback_application_name: "chaosgraph",
    min: 1,
    max: 8,
    allowExitOnIdle: true,
    connectionTimeoutMillis: POSTGRES_WAIT_MS,
    query_timeout: STATEMENT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: POSTGRES_WAIT_MS,
  });
  // A lost connection fails the query that needed it, and the next one opens another. Unheard, it would end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/**
 * When a login fails on our side, as for want of a password, the driver leaves the socket open. For a minute that
 * would keep the command from exiting, and take up one of the database's connections.
 */
function closingFailedLogins(Driver: typeof Client): typeof Client {
  return class extends Driver {
    constructor(...config: ConstructorParameters<typeof Client>) {
      super(...config);
      this.connection.once("error", () => this.connection.stream.destroy());
    }
  };
}
