import { Database } from "../../src/cypher/engine/database.ts";
import { plan } from "../../src/cypher/rewrite/query.ts";
import { Schema } from "../../src/cypher/schema.ts";
import { parseQuery } from "../../src/cypher/syntax/parse.ts";

// A small graph with a cycle, missing properties and a node without edges, in an engine in the test's own process.

const kind = (kind: string, nodes: object[]) => nodes.map((node) => ({ kind, ...node })) as Record<string, never>[];

export const NODES = [
  ...kind("service", [
    { id: "a", tier: "edge", n: 1 },
    { id: "b", tier: "data", n: 2 },
    { id: "c", n: 3 },
    { id: "d", tier: "data", n: 4 },
  ]),
  ...kind("experiment", [{ id: "e1" }, { id: "e2" }, { id: "e3" }]),
  ...kind("fault", [{ id: "f1" }, { id: "f2" }]),
  ...kind("journal", [
    { id: "j1", started_at_ns: 1783400060000000123n, recovery_s: 1.5 },
    { id: "j2", started_at_ns: 1783400060000000124n, recovery_s: 2 },
  ]),
];

export const EDGES = [
  ...["a depends_on b", "b depends_on c", "c depends_on a", "a depends_on c"],
  ...["e1 injects f1", "e2 injects f1", "e2 injects f2", "f1 observed_on c", "f2 observed_on d"],
  ...["e1 targets c", "e1 yielded j1", "e1 yielded j2"],
].map((text, at) => {
  const [src, rel, dst] = text.split(" ");
  return { src, rel, dst, properties: { runs: 100 + at } };
});

export const schema = new Schema();
for (const node of NODES) schema.observe("node", node.kind, node);

export const database = await Database.create();
await database.apply({ nodes: NODES, edges: EDGES });

export const planOf = (query: string, params = {}) => plan(parseQuery(query, params), schema, 10_001);

/** The rows, with a node shortened to `(a)` and a relationship to `[a-b]`. */
export async function rowsOf(query: string, params = {}) {
  const { rows } = await database.ask({ ...planOf(query, params), mostRows: 10_000, mostBytes: 1e7 });
  return JSON.parse(JSON.stringify(rows), (_key, value) =>
    value?.kind ? `(${value.id})` : value?.rel ? `[${value.src}-${value.dst}]` : value,
  );
}
