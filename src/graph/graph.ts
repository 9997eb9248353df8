import { ARTICLE_NODES, hasDeviation, ownEdges, sharedEdges, sharedNodes } from "../mapping/rows.ts";
import { type GraphEdge, type GraphNode, idOf, kindOf, nameOf, type Triple } from "../model/graph.ts";
import type { Outline } from "../model/outline.ts";
import { compareText } from "../model/text.ts";
import type { Snapshot } from "../store/snapshot.ts";
import type { RunLog } from "./run-log.ts";
import { idOfRun, type RunRef, type Series } from "./series.ts";

/**
 * A store as it stood at one moment. Shared nodes and the distinct edges between them are held outright; runs and
 * deviations are made on demand from their series.
 */
export class Graph {
  /** Every node but runs and deviations. */
  readonly nodes: ReadonlyMap<string, GraphNode>;
  /** The distinct edges that touch no run or deviation, and those that no run wrote. */
  readonly edges: readonly GraphEdge[];
  readonly series: readonly Series[];
  readonly log: RunLog;
  readonly #edgesAt = new Map<string, GraphEdge[]>();
  readonly #seriesAt = new Map<string, Series[]>();
  readonly #byKind = new Map<string, GraphNode[]>();

  constructor(log: RunLog, snapshot: Pick<Snapshot, "nodes" | "edges" | "meta">) {
    this.log = log;
    this.series = [...log.series.values()];

    const nodes = sharedNodes(this.series.map(({ outline }) => outline));
    for (const node of [...snapshot.nodes, ...ARTICLE_NODES]) nodes.set(node.id, node);
    this.nodes = nodes;
    for (const node of [...nodes.values()].sort((a, b) => compareText(a.id, b.id)))
      append(this.#byKind, node.kind, node);

    const edges = new Map<string, GraphEdge>();
    for (const series of this.series) {
      const { experiment, causes } = series.outline;
      for (const edge of sharedEdgesOf(series.outline)) edges.set(tripleKey(edge), edge);
      for (const id of [experiment, ...causes.map(({ fault }) => fault)]) append(this.#seriesAt, id, series);
    }
    for (const edge of snapshot.edges) if (this.node(edge.src) && this.node(edge.dst)) edges.set(tripleKey(edge), edge);
    this.edges = [...edges.values()];
    for (const edge of this.edges) {
      append(this.#edgesAt, edge.src, edge);
      if (edge.dst !== edge.src) append(this.#edgesAt, edge.dst, edge);
    }
  }

  /** Any node. A run or deviation comes without its attrs, which stay in the store. */
  node(id: string): GraphNode | undefined {
    const shared = this.nodes.get(id);
    if (shared) return shared;
    const run = this.run(id);
    return run && { id, kind: kindOf(id) ?? "", label: run.series.outline.status, attrs: {} };
  }

  /** The run behind a `run:` or `dev:` id. */
  run(id: string): RunRef | undefined {
    const kind = kindOf(id);
    const entry = kind === "journal" || kind === "deviation" ? this.log.find(nameOf(id)) : undefined;
    const series = entry && this.log.series.get(entry.digest);
    if (!series || (kind === "deviation" && !hasDeviation(series.outline))) return undefined;
    return { series, key: entry.key };
  }

  /** The kinds of the shared nodes, other tools' included. */
  kinds(): string[] {
    return [...this.#byKind.keys()];
  }

  /** Shared nodes, sorted by id. */
  ofKind(kind: string): readonly GraphNode[] {
    return this.#byKind.get(kind) ?? [];
  }

  /** The edges at a node. From a shared node, those to runs and deviations are left to `seriesAt`. */
  edgesAt(id: string): readonly GraphEdge[] {
    const run = this.nodes.has(id) ? undefined : this.run(id);
    return run ? this.edgesAtRun(run, id) : (this.#edgesAt.get(id) ?? []);
  }

  /** The edges at `id`, which is the journal or the deviation of `run`. */
  edgesAtRun(run: RunRef, id: string): GraphEdge[] {
    const own = ownEdges(run.series.outline, idOfRun(run)).filter(({ src, dst }) => src === id || dst === id);
    return [...own, ...(this.#edgesAt.get(id) ?? [])];
  }

  /** The runs that an experiment yielded, or whose deviations a fault caused. */
  seriesAt(id: string): readonly Series[] {
    return this.#seriesAt.get(id) ?? [];
  }
}

export function journalOf(run: RunRef): string {
  return idOf("journal", idOfRun(run));
}

export function tripleKey({ src, rel, dst }: Triple): string {
  return `${src}\0${rel}\0${dst}`;
}

// An outline outlives the graphs that are built on it, one after each write.
const edgesByOutline = new WeakMap<Outline, readonly GraphEdge[]>();

export function sharedEdgesOf(outline: Outline): readonly GraphEdge[] {
  const edges = edgesByOutline.get(outline) ?? sharedEdges(outline);
  edgesByOutline.set(outline, edges);
  return edges;
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
