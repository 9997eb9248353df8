import { deepStrictEqual } from "node:assert";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { Triple } from "../src/model/graph.ts";
import { experiment, TARGETED } from "./answers.ts";
import { type Reply, ROOT, rival, type Server, serve, startServer, timed } from "./processes.ts";
import { storeOf } from "./stores.ts";
import { figure, median, printTable, quantile } from "./table.ts";

const MEMORY_SERVER = join(ROOT, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");

interface Design {
  readonly name: string;
  readonly start: (store: string) => Promise<Server>;
  readonly ask: (server: Server, n: number) => Promise<Reply>;
  readonly edges: (structured: unknown) => Triple[];
}

const edgesField = (structured: unknown): Triple[] => (structured as { edges: Triple[] }).edges;

const DESIGNS: readonly Design[] = [
  {
    name: "ChaosGraph",
    start: serve,
    ask: (server, n) => server.call(TARGETED.tool, TARGETED.args(n)),
    edges: edgesField,
  },
  {
    name: "Plain design",
    start: (store) => startServer([rival("plain"), store]),
    ask: (server, n) => server.call("neighbors", { node_id: experiment(n) }),
    edges: edgesField,
  },
  {
    name: "MCP memory server",
    start: async (store) => startServer([MEMORY_SERVER], { MEMORY_FILE_PATH: await memoryFileOf(store) }),
    ask: (server, n) => server.call("open_nodes", { names: [experiment(n)] }),
    edges: (structured) =>
      (structured as { relations: { from: string; relationType: string; to: string }[] }).relations
        .filter(({ relationType }) => relationType === "injects" || relationType === "targets")
        .map(({ from, relationType, to }) => ({ src: from, rel: relationType, dst: to })),
  },
];

/** The same nodes and distinct edges, in the memory server's file format. */
async function memoryFileOf(store: string): Promise<string> {
  const file = store.replace(/\.duckdb$/, ".jsonl");
  if (existsSync(file)) return file;
  const instance = await DuckDBInstance.create(store, { access_mode: "READ_ONLY" });
  const connection = await instance.connect();
  await connection.run(
    `COPY (SELECT json_object('type', 'entity', 'name', id, 'entityType', kind, 'observations', [label]) FROM graph_nodes
           UNION ALL SELECT json_object('type', 'relation', 'from', src, 'relationType', rel, 'to', dst)
           FROM (SELECT DISTINCT src, rel, dst FROM graph_edges))
     TO '${file.replaceAll("'", "''")}.new' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')`,
  );
  connection.closeSync();
  instance.closeSync();
  renameSync(`${file}.new`, file);
  return file;
}

const AGREEMENTS = 3;
const MOST_MS = 2_000;

/** Asks each design for an experiment's fault and service, and times it only once it has given our answer. */
export async function compareDesigns(sizes: readonly number[]): Promise<void> {
  const rows: string[][] = [];
  for (const runs of sizes) {
    const expected: string[][] = [];
    for (const { name, start, ask, edges } of DESIGNS) {
      const server = await start(await storeOf(runs));
      let tokens = 0;
      for (let n = 0; n < AGREEMENTS; n++) {
        const reply = await ask(server, n);
        const found = edges(reply.structured).map(({ src, rel, dst }) => `${src} ${rel} ${dst}`);
        expected[n] ??= found.sort();
        deepStrictEqual([found.length, found.sort()], [2, expected[n]], `${name} disagrees at ${runs} runs`);
        tokens = countTokens(reply.text);
      }
      const times: number[] = [];
      for (
        const end = performance.now() + MOST_MS;
        times.length < 3 || (times.length < 2_000 && performance.now() < end);
      ) {
        times.push((await timed(() => ask(server, times.length))).ms);
      }
      const cells = [median(times), quantile(times, 0.99), times.length, tokens, await server.stop()].map(figure);
      rows.push([figure(runs), name, ...cells]);
    }
  }
  const columns = ["Runs", "Design", "Median ms", "99th percentile ms", "Calls", "Tokens as text", "Peak MB"];
  printTable("One experiment's fault and service, from three designs that agree on it", columns, rows);
}
