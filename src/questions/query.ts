import { BoundedCache, derived } from "../base/cache.ts";
import { slice } from "../base/collections.ts";
import { STATUSES, type Status } from "../model/run.ts";
import type { Belongs } from "../state/ownership.ts";
import { narrowed } from "../state/ownership.ts";
import type { Graph } from "../view/graph.ts";
import { type ListedNode, listed, listedRun } from "../view/listed-node.ts";
import { countRuns, newestFirst, type RunRef, type Series } from "../view/series.ts";

export interface Matches {
  readonly count: number;
  page(offset: number, limit: number): ListedNode[];
}

/** The nodes of a kind whose label holds `filter`, in any case: runs newest first, the others by id. */
export function nodesOfKind(graph: Graph, kind: string, filter = "", belongs?: Belongs): Matches {
  const wanted = filter.toLowerCase();
  const matches = (label: string): boolean => wanted === "" || label.toLowerCase().includes(wanted);
  if (kind === "journal" || kind === "deviation") {
    const statuses = STATUSES.filter((status) => matches(status) && (kind === "journal" || status !== "completed"));
    const { series, count, newest } = runsWith(graph, statuses);
    const runs = (offset: number, limit: number): RunRef[] =>
      offset + limit <= NEWEST ? newest.slice(offset, offset + limit) : slice(newestFirst(series), offset, limit);
    return { count, page: (offset, limit) => runs(offset, limit).map((run) => listedRun(run, kind)) };
  }
  const nodes = narrowed(graph.ofKind(kind), belongs).filter(({ label }) => matches(label));
  return { count: nodes.length, page: (offset, limit) => nodes.slice(offset, offset + limit).map(listed) };
}

/** Merging every series is the costly part, so the first pages are kept. */
const NEWEST = 100;

interface Runs {
  readonly series: readonly Series[];
  readonly count: number;
  readonly newest: readonly RunRef[];
}

const runsByStatuses = derived((_: Graph) => new BoundedCache<Runs>(16));

function runsWith(graph: Graph, statuses: readonly Status[]): Runs {
  return runsByStatuses(graph).remember(statuses.join(), () => {
    const series = graph.series.filter(({ outline }) => statuses.includes(outline.status));
    return { series, count: countRuns(series), newest: slice(newestFirst(series), 0, NEWEST) };
  });
}
