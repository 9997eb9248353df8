import { mkdirSync } from "node:fs";
import { join } from "node:path";
import grafeo from "@grafeo-db/js";
import type { Json } from "../../base/json.ts";
import { removeFolder } from "./folder.ts";
import type { Batch, EngineQuery, Rows } from "./protocol.ts";
import { toJson } from "./values.ts";

/** A snapshot in the engine: filled, then sealed, then asked. */
export class Database {
  #db = grafeo.GrafeoDB.create();
  readonly #numbers = new Map<string, number>();

  async add({ nodes, edges }: Batch): Promise<void> {
    for (const kind of new Set(nodes.map((node) => node.kind))) {
      const some = nodes.filter((node) => node.kind === kind);
      const numbers = await this.#db.batchCreateNodesWithProps(kind, some);
      for (const [at, number] of numbers.entries()) this.#numbers.set(some[at]?.id ?? "", number);
    }
    await this.#db.batchCreateEdges(
      edges.flatMap(({ rel: type, properties, ...ends }) => {
        const [src, dst] = [this.#numbers.get(ends.src), this.#numbers.get(ends.dst)];
        return src === undefined || dst === undefined ? [] : [{ src, dst, type, properties }];
      }),
    );
  }

  /**
   * The engine is read-only only on a file. The file is removed as soon as it is open, and nothing can come between,
   * so there is none to leave behind.
   */
  async seal(folder: string): Promise<void> {
    this.#numbers.clear();
    // The syntax wants a label, but the engine's index of a property covers every node.
    await this.#db.executeCypher("CREATE INDEX ids FOR (n:service) ON (n.id)");
    mkdirSync(folder, { mode: 0o700, recursive: true });
    try {
      const file = join(folder, "snapshot.grafeo");
      this.#db.save(file);
      this.#db.close();
      this.#db = grafeo.GrafeoDB.openReadOnly(file);
    } finally {
      removeFolder(folder);
    }
  }

  async ask({ code, types, mostRows, mostBytes }: EngineQuery): Promise<Rows> {
    const found = (await this.#db.executeCypher(code)).rows();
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
}
