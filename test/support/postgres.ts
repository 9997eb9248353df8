import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import pg from "pg";
import { describe, onTestFinished } from "vitest";
import { describeUnless } from "./needs.ts";
import { scratch } from "./scratch.ts";

/** A server on which the tests may create databases. `.ci/postgres start` prints such an address. */
const SERVER = process.env.CHAOSGRAPH_TEST_POSTGRES;
const SCRIPT = fileURLToPath(new URL("../../.ci/postgres", import.meta.url));

export function describePostgres(name: string, suite: () => void) {
  describeUnless(!SERVER && "CHAOSGRAPH_TEST_POSTGRES is not set.", name, suite);
}

/** Runs one suite on both engines. `newStore` gives the location of a store that does not exist yet. */
export function describeEngines(name: string, suite: (newStore: () => Promise<string>) => void) {
  describe(`${name}, on DuckDB`, () => suite(async () => join(scratch(), "graph.duckdb")));
  describePostgres(`${name}, on PostgreSQL`, () => suite(database));
}

/** Runs SQL as another program would, and gives the last statement's rows. */
export async function psql(url: string, statements: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return [await client.query(statements)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** The address of an empty database, dropped when the test ends. Where it can, it sorts text unlike DuckDB. */
export async function database() {
  const name = `chaosgraph_test_${randomBytes(6).toString("hex")}`;
  const create = `CREATE DATABASE ${name} TEMPLATE template0`;
  await psql(SERVER, `${create} LOCALE_PROVIDER icu ICU_LOCALE 'en-US'`).catch(() => psql(SERVER, create));
  onTestFinished(async () => void (await psql(SERVER, `DROP DATABASE ${name} WITH (FORCE)`)));
  return Object.assign(new URL(SERVER), { pathname: name }).href;
}

/** A cluster of the test's own, which it may crash. Undefined if the programs for it are not on this machine. */
export async function ownCluster() {
  const script = async (...args: string[]) => (await promisify(execFile)(SCRIPT, args)).stdout.trim();
  if ((await script("installed").catch(() => undefined)) === undefined) return undefined;
  const url = await script("start");
  onTestFinished(async () => void (await script("stop", url)));
  const [crash, resume, secure, pool] = ["crash", "resume", "secure", "pool"].map((verb) => () => script(verb, url));
  return { url, crash, resume, secure, pool };
}
