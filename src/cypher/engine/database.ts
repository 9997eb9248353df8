import grafeo from "@grafeo-db/js";
import { indexBy } from "../../base/collections.ts";
import type { Json } from "../../base/json.ts";
import type { Properties } from "../schema.ts";
import type { Batch, EngineEdge, EngineNode, EngineQuery, JournalTable, Rows } from "./protocol.ts";
import { toJson } from "./values.ts";

/** A snapshot in the engine's memory. Batches change it, and queries cannot. */
export class Database {
  readonly #db = grafeo.GrafeoDB.create();
  /** The engine's numbers, by id. A table's journals are here only once an edge has needed them. */
  readonly #nodes = new Map<string, number>();
  /** The engine's numbers, by key. */
  readonly #edges = new Map<string, number>();

  static async create(): Promise<Database> {
    const database = new Database();
    // The syntax wants a label, but the engine's index of a property covers every node.
    await database.#db.executeCypher("CREATE INDEX ids FOR (n:service) ON (n.id)");
    return database;
  }

  async apply({ removed, nodes = [], journals = [], edges = [] }: Batch): Promise<void> {
    for (const key of removed?.edges ?? []) this.#db.deleteEdge(take(this.#edges, key));
    for (const id of removed?.nodes ?? []) this.#db.deleteNode(take(this.#nodes, id));
    await this.#putNodes(nodes);
    for (const table of journals) await this.#addJournals(table);
    await this.#putEdges(edges);
  }

  async ask({ code, types, mostRows, mostBytes }: EngineQuery): Promise<Rows> {
    const found = await this.#read(code);
    const rows: Json[][] = [];
    let bytes = 0;
    for (const cells of found.slice(0, mostRows)) {
      const row = types.map((type, at) => toJson(cells[at], type, this.#db));
      bytes += Buffer.byteLength(JSON.stringify(row)) + 2 * row.length;
      if (bytes > mostBytes) return { rows, cutBy: "bytes" };
      rows.push(row);
    }
    return found.length > mostRows ? { rows, cutBy: "rows" } : { rows };
  }

  close(): void {
    this.#db.close();
  }

  /** The engine has no read-only mode in memory, so a query runs in a transaction that is never committed. */
  async #read(code: string): Promise<unknown[][]> {
    const transaction = this.#db.beginTransaction();
    try {
      const result = await transaction.executeCypher(code);
      if (Object.values(result.counters).some((count) => count > 0)) throw new Error("the snapshot is read-only");
      return result.rows();
    } finally {
      if (transaction.isActive) transaction.rollback();
    }
  }

  async #putNodes(nodes: readonly EngineNode[]): Promise<void> {
    const db = this.#db;
    for (const node of nodes) {
      const number = this.#nodes.get(node.id);
      if (number === undefined) continue;
      for (const key of dropped(db.getNode(number)?.properties(), node)) db.removeNodeProperty(number, key);
      for (const key in node) db.setNodeProperty(number, key, node[key]);
    }
    for (const [kind, added] of indexBy(nodes, ({ id, kind }) => (this.#nodes.has(id) ? [] : [kind]))) {
      const numbers = await db.batchCreateNodesWithProps(kind, added);
      for (const [at, number] of numbers.entries()) this.#nodes.set(added[at]?.id ?? "", number);
    }
  }

  async #putEdges(edges: readonly EngineEdge[]): Promise<void> {
    const db = this.#db;
    const added: EngineEdge[] = [];
    for (const edge of edges) {
      const number = edge.key === undefined ? undefined : this.#edges.get(edge.key);
      if (number === undefined) {
        added.push(edge);
        continue;
      }
      for (const key of dropped(db.getEdge(number)?.properties(), edge.properties)) db.removeEdgeProperty(number, key);
      for (const key in edge.properties) db.setEdgeProperty(number, key, edge.properties[key]);
    }
    await this.#findJournals(added.flatMap(({ src, dst }) => [src, dst]));
    const numbers = await db.batchCreateEdges(
      added.map(({ src, rel, dst, properties }) => ({
        src: numberOf(this.#nodes, src),
        dst: numberOf(this.#nodes, dst),
        type: rel,
        properties,
      })),
    );
    for (const [at, number] of numbers.entries()) {
      const key = added[at]?.key;
      if (key !== undefined) this.#edges.set(key, number);
    }
  }

  /** One statement takes half the time of the engine's own batch calls, which convert each property of each row. */
  async #addJournals({ experiment, environment, shared, columns, rows }: JournalTable): Promise<void> {
    const own = columns.map((name, at) => `\`${name}\`: row[${at + 2}]`);
    const same = Object.keys(shared).map((name) => `\`${name}\`: $shared_${name}`);
    const values = Object.entries(shared).map(([name, value]) => [`shared_${name}`, value]);
    const result = await this.#db.executeCypher(
      `MATCH (e {id: $experiment}) UNWIND $rows AS row
       CREATE (e)-[:yielded {runs: 1, run_id: row[0], ts: row[1], environment: $environment}]->
         (j:journal {${["id: 'run:' + row[0]", "started_at_ns: row[1]", ...same, ...own].join(", ")}})`,
      { ...Object.fromEntries(values), experiment, environment: environment ?? null, rows },
    );
    if (result.counters.nodesCreated !== rows.length) throw new Error(`it lost the runs of ${experiment}`);
  }

  /** Most journals have no edge but `yielded`, so asking for every number would slow the load for nothing. */
  async #findJournals(ends: readonly string[]): Promise<void> {
    const ids = [...new Set(ends.filter((id) => !this.#nodes.has(id)))];
    const result = await this.#db.executeCypher("UNWIND $ids AS id MATCH (n {id: id}) RETURN id, id(n)", { ids });
    for (const [id, number] of result.rows()) this.#nodes.set(String(id), Number(number));
  }
}

function dropped(before: object | undefined, after: Properties): string[] {
  return Object.keys(before ?? {}).filter((key) => !Object.hasOwn(after, key));
}

function numberOf(numbers: ReadonlyMap<string, number>, name: string): number {
  const number = numbers.get(name);
  if (number === undefined) throw new Error(`it lost track of ${name}`);
  return number;
}

function take(numbers: Map<string, number>, name: string): number {
  const number = numberOf(numbers, name);
  numbers.delete(name);
  return number;
}
