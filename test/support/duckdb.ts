import { spawn } from "node:child_process";
import { once } from "node:events";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import pLimit from "p-limit";
import { onTestFinished } from "vitest";

/** Runs SQL on a file as another program would, and gives the last statement's rows. */
export async function sql(store: string, statements: string) {
  const instance = await DuckDBInstance.create(store);
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(statements)).getRowObjectsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** Starting a database costs ten times as much as attaching a file to one. */
let reader: Promise<DuckDBConnection> | undefined;
const inTurn = pLimit(1);

/** Reads a file as another program would, and lets go of it. */
export function peek(store: string, query: string) {
  return inTurn(async () => {
    reader ??= DuckDBInstance.create().then((instance) => instance.connect());
    const connection = await reader;
    await connection.run(`ATTACH '${store.replaceAll("'", "''")}' AS peeked (READ_ONLY); USE peeked`);
    try {
      return (await connection.runAndReadAll(query)).getRowObjectsJson();
    } finally {
      await connection.run("USE memory; DETACH peeked");
    }
  });
}

/** Every row of the graph, in an order that does not depend on how it was written. */
export async function graphRows(store: string) {
  return {
    nodes: await peek(store, "SELECT * FROM graph_nodes ORDER BY ALL"),
    edges: await peek(store, "SELECT * FROM graph_edges ORDER BY ALL"),
  };
}

/** Another program, which runs `statements` and then keeps the store's lock until it is released. */
export async function holdLock(store: string, statements = "SELECT 1") {
  const script = `const [store, sql] = process.argv.slice(1);
    import("@duckdb/node-api").then(async ({ DuckDBInstance }) => {
      globalThis.held = await (await DuckDBInstance.create(store)).connect();
      await held.run(sql);
      console.log("held");
      process.stdin.resume();
    });`;
  const child = spawn(process.execPath, ["-e", script, store, statements], { stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const release = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(release);
  await once(child.stdout, "data");
  return { pid: child.pid, release };
}
