import { concatMap, slice } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { hasDeviation } from "../mapping/rows.ts";
import { idOf, type Triple, tripleKey } from "../model/graph.ts";
import type { Verdict } from "../model/run.ts";
import { type RunScope, seriesWithin } from "../state/scope.ts";
import { type Graph, relationToRuns } from "../view/graph.ts";
import { type ListedNode, listedById, listedRun } from "../view/listed-node.ts";
import { idOfRun, newestFirst, type RunRef, type Series } from "../view/series.ts";
import { failedOn, servicesWatched } from "../view/watch-rows.ts";

type Part = "journal" | "deviation";

/** A series whose journals, deviations or both were reached. All runs of a series are reached in the same step. */
interface Reached extends Series {
  readonly parts: Set<Part>;
}

export interface SubGraph {
  readonly nodes: ListedNode[];
  readonly edges: Triple[];
}

export type Tally = Record<Verdict | "total", number>;

/** All that lies within `depth` edges of a node, in either direction, along `rels` if given. */
export class Neighborhood {
  /** The nodes reached one by one, nearest first, without the centre. */
  readonly others: readonly string[] = [];
  readonly #graph: Graph;
  readonly #centre: string;
  readonly #rels: ReadonlySet<string> | undefined;
  readonly #scope: RunScope;
  readonly #seen: Set<string>;
  readonly #series = new Map<Series, Reached>();

  constructor(graph: Graph, centre: string, depth: number, rels?: ReadonlySet<string>, scope: RunScope = {}) {
    this.#scope = scope;
    this.#graph = graph;
    this.#centre = centre;
    this.#rels = rels;
    this.#seen = new Set([centre]);
    let frontier: Frontier = { ids: [centre], groups: [] };
    for (let step = 0; step < depth && frontier.ids.length + frontier.groups.length > 0; step++) {
      frontier = this.#advance(frontier);
      this.others = this.others.concat(frontier.ids.sort());
    }
  }

  /** The runs reached through their series, by verdict. */
  tally(): Tally {
    return tallyOf(this.#series.values());
  }

  /**
   * The centre with a part of `others` and a part of the runs, newest first. Each node brings its edges to those before
   * it, so that the pages together hold every edge.
   */
  page(others: Slice, runs: Slice): SubGraph {
    const graph = this.#graph;
    const ids = [this.#centre, ...this.others.slice(others.offset, others.offset + others.limit)];
    const listedSoFar = new Set([this.#centre, ...this.others.slice(0, others.offset + others.limit)]);
    const edges = new Map<string, Triple>();
    const link = (candidates: readonly Triple[], admits: (id: string) => boolean): void => {
      for (const edge of candidates) {
        const { src, rel, dst } = edge;
        if (this.#follows(rel) && admits(src) && admits(dst)) edges.set(tripleKey(edge), { src, rel, dst });
      }
    };
    // The centre's other edges are found from their far ends below. Only an edge to itself must be looked for here.
    const loops = others.offset + runs.offset === 0 ? graph.edgesAt(this.#centre) : [];
    link(loops, (id) => id === this.#centre);
    for (const id of ids.slice(1)) link(graph.edgesAt(id), (end) => listedSoFar.has(end));
    // An edge to a run or a deviation is known only at that end, which may be on an earlier page.
    for (const id of listedSoFar) {
      if (!graph.nodes.has(id)) link(graph.edgesAt(id), (end) => end === id || ids.includes(end, 1));
    }
    const sharedEdges = [...edges.values()].sort(compareTriples);
    const nodes = ids
      .sort()
      .map((id) => listedById(graph, id))
      .filter((node) => node !== undefined);

    edges.clear();
    for (const run of slice(newestFirst([...this.#series.values()]), runs.offset, runs.limit)) {
      const own = this.#nodesOf(run);
      const ownIds = own.map(({ id }) => id);
      nodes.push(...own);
      for (const id of ownIds) link(graph.edgesAtRun(run, id), (end) => this.#seen.has(end) || ownIds.includes(end));
    }
    return { nodes, edges: [...sharedEdges, ...edges.values()] };
  }

  #advance({ ids, groups }: Frontier): Frontier {
    const next: Frontier = { ids: [], groups: [] };
    const reach = (id: string): void => {
      if (this.#seen.has(id)) return;
      this.#seen.add(id);
      next.ids.push(id);
    };
    const reachAll = (series: Series, part: Part): void => {
      const [own] = seriesWithin([series], this.#scope);
      if (!own) return;
      const reached = this.#series.get(series) ?? { outline: own.outline, runs: own.runs, parts: new Set<Part>() };
      this.#series.set(series, reached);
      if (!reached.parts.has(part)) next.groups.push([series, part]);
      reached.parts.add(part);
    };
    for (const id of ids) {
      for (const { src, rel, dst } of this.#graph.edgesAt(id)) if (this.#follows(rel)) reach(src === id ? dst : src);
      const rel = relationToRuns(id);
      const part = rel === "yielded" ? "journal" : "deviation";
      if (this.#follows(rel)) for (const series of this.#graph.seriesAt(id)) reachAll(series, part);
    }
    for (const [series, part] of groups) {
      const { outline } = series;
      if (this.#follows("exhibited") && hasDeviation(outline))
        reachAll(series, part === "journal" ? "deviation" : "journal");
      if (part === "journal" && this.#follows("yielded")) reach(outline.experiment);
      if (part === "deviation" && this.#follows("caused_by")) for (const { fault } of outline.causes) reach(fault);
      if (part === "deviation" && this.#follows("failed_on")) for (const service of failedOn(outline)) reach(service);
    }
    return next;
  }

  #follows(rel: string): boolean {
    return this.#rels?.has(rel) ?? true;
  }

  /** Leaves out a node that was also reached on its own, as the centre may be. */
  #nodesOf(run: RunRef<Reached>): ListedNode[] {
    return (["journal", "deviation"] as const)
      .filter((part) => run.series.parts.has(part) && !this.#seen.has(idOf(part, idOfRun(run))))
      .map((part) => listedRun(run, part));
  }
}

/** The runs that applied a fault, or that hit or watched a service. Of these, an edge leads only to the deviations. */
export function tallyOfRunsWith(graph: Graph, id: string, scope: RunScope = {}): Tally {
  const experiments = new Set(
    graph
      .edgesAt(id)
      .map(({ src }) => src)
      .filter((src) => src.startsWith("exp:")),
  );
  const involves = ({ outline }: Series): boolean =>
    servicesWatched(outline).includes(id) ||
    outline.injections.some(
      ({ fault, applied, hits }) => applied && (fault === id || hits.some(({ service }) => service === id)),
    );
  const involved = concatMap(experiments, (experiment) => graph.seriesAt(experiment).filter(involves));
  return tallyOf(seriesWithin([...new Set([...involved, ...graph.seriesAt(id)])], scope));
}

function tallyOf(series: Iterable<Series>): Tally {
  const tally = { total: 0, passed: 0, broke: 0, inconclusive: 0 };
  for (const { outline, runs } of series) {
    tally.total += runs.keys.length;
    tally[outline.verdict] += runs.keys.length;
  }
  return tally;
}

interface Frontier {
  readonly ids: string[];
  readonly groups: [Series, Part][];
}

export interface Slice {
  readonly offset: number;
  readonly limit: number;
}

function compareTriples(a: Triple, b: Triple): number {
  return compareText(a.src, b.src) || compareText(a.rel, b.rel) || compareText(a.dst, b.dst);
}
