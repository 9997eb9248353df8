import type { Client, Pool } from "pg";

/** For a connection, or for a query that is always quick. */
export const POSTGRES_WAIT_MS = 10_000;
/**
 * Longer than a writer waits for its turn. After a failover that leaves the old host silent, TCP would keep trying for
 * a quarter of an hour, with all of this process's writes queued behind it.
 */
const STATEMENT_MS = 120_000;

export async function startPool(connectionString: string): Promise<Pool> {
  const { default: pg } = await import("pg");
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, BigInt);
  const pool = new pg.Pool({
    Client: closingFailedLogins(pg.Client),
    connectionString,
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
