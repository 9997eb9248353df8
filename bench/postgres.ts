import pg from "pg";
import { CHAOSGRAPH, runNode } from "./processes.ts";

/** Gives `work` the address of a copy of `store` in a database of its own, if a PostgreSQL server is at hand. */
export async function withPostgresCopy(store: string, work: (address?: string) => Promise<void>): Promise<void> {
  const server = process.env.CHAOSGRAPH_TEST_POSTGRES;
  if (!server) {
    console.log("PostgreSQL is left out: CHAOSGRAPH_TEST_POSTGRES is not set.");
    return work();
  }
  const database = `chaosgraph_bench_${process.pid}`;
  const admin = new pg.Client(server);
  await admin.connect();
  await admin.query(`CREATE DATABASE ${database}`);
  try {
    const address = Object.assign(new URL(server), { pathname: database }).href;
    await runNode(CHAOSGRAPH, "store", "copy", store, address);
    await work(address);
  } finally {
    await admin.query(`DROP DATABASE ${database} WITH (FORCE)`);
    await admin.end();
  }
}
