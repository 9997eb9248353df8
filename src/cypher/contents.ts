import { isDeepStrictEqual } from "node:util";
import type { Store } from "../store/store.ts";
import type { Graph } from "../view/graph.ts";
import { allRuns, runsAddedSince } from "./added-runs.ts";
import type { EngineSource } from "./engine/engine.ts";
import type { Batch, EngineEdge, EngineNode } from "./engine/protocol.ts";
import { runBatches, type SimilarRuns } from "./runs.ts";
import type { Schema } from "./schema.ts";

/** The parts of a snapshot that an engine is filled from. */
interface SnapshotParts {
  readonly graph: Graph;
  readonly schema: Schema;
  readonly nodes: ReadonlyMap<string, EngineNode>;
  readonly edges: ReadonlyMap<string, EngineEdge>;
}

/** What one engine is to hold of a snapshot. Most queries touch no run, and need not wait for any. */
export class Contents implements EngineSource {
  readonly #snapshot: SnapshotParts;
  /** Where the runs' attrs are. Without it, runs and deviations are left out. */
  readonly #store: Store | undefined;

  constructor(snapshot: SnapshotParts, store?: Store) {
    this.#snapshot = snapshot;
    this.#store = store;
  }

  batches(): AsyncIterable<Batch> {
    return this.#changes(undefined, this.#store ? allRuns(this.#snapshot.graph) : []);
  }

  batchesAfter(held: EngineSource): AsyncIterable<Batch> | undefined {
    if (!(held instanceof Contents)) return undefined;
    const [earlier, snapshot] = [held.#snapshot, this.#snapshot];
    // A node's label in the engine is its kind, which is set once.
    if ([...snapshot.nodes].some(([id, { kind }]) => (earlier.nodes.get(id)?.kind ?? kind) !== kind)) return undefined;
    const added = this.#store ? runsAddedSince(earlier.graph, snapshot.graph) : [];
    if (added) snapshot.schema.includeRunsOf(earlier.schema);
    return added && this.#changes(held, added);
  }

  async *#changes(held: Contents | undefined, runs: readonly SimilarRuns[]): AsyncGenerator<Batch> {
    const nodes = difference(held ? held.#snapshot.nodes : new Map(), this.#snapshot.nodes);
    const edges = difference(held ? held.#edges() : new Map(), this.#edges());
    yield { removed: { nodes: nodes.removed, edges: edges.removed }, nodes: nodes.changed };
    if (this.#store) yield* runBatches(runs, this.#store, this.#snapshot.schema);
    // Last, because another tool's edge may end at a run.
    yield { edges: edges.changed };
  }

  #edges(): ReadonlyMap<string, EngineEdge> {
    const { nodes, edges, graph } = this.#snapshot;
    const isHeld = (id: string): boolean => nodes.has(id) || (this.#store !== undefined && graph.run(id) !== undefined);
    return new Map([...edges].filter(([, { src, dst }]) => isHeld(src) && isHeld(dst)));
  }
}

function difference<Item>(
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
): { removed: string[]; changed: Item[] } {
  return {
    removed: [...before.keys()].filter((key) => !after.has(key)),
    changed: [...after].flatMap(([key, item]) => (isDeepStrictEqual(before.get(key), item) ? [] : [item])),
  };
}
