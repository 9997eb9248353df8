import { BoundedCache, derived } from "../base/cache.ts";
import { slice } from "../base/collections.ts";
import { kindOf, nameOf } from "../model/graph.ts";
import { STATUSES, type Status } from "../model/run.ts";
import { TIME_DIGITS } from "../model/run-key.ts";
import type { Belongs } from "../state/ownership.ts";
import { narrowed } from "../state/ownership.ts";
import type { Graph } from "../view/graph.ts";
import { type ListedNode, listed, listedRun } from "../view/listed-node.ts";
import { countRuns, newestFirst, type RunRef, type Series } from "../view/series.ts";

export interface Matches {
  readonly count: number;
  page(offset: number, limit: number): ListedNode[];
}

/**
 * The nodes of a kind whose label holds `filter`, in any case: runs newest first, the others by id. A run's label is
 * its status, so a filter that is part of no status is taken for the start of a run's id.
 */
export function nodesOfKind(graph: Graph, kind: string, filter = "", belongs?: Belongs): Matches {
  const wanted = filter.toLowerCase();
  const matches = (label: string): boolean => wanted === "" || label.toLowerCase().includes(wanted);
  if (kind === "journal" || kind === "deviation") {
    const statuses = STATUSES.filter((status) => kind === "journal" || status !== "completed");
    if (!STATUSES.some(matches)) {
      const start = kindOf(filter) === kind ? nameOf(filter) : filter;
      return runsStartingWith(start, runsWith(graph, statuses).series, kind);
    }
    const { series, count, newest } = runsWith(graph, statuses.filter(matches));
    const runs = (offset: number, limit: number): RunRef[] =>
      offset + limit <= NEWEST ? newest.slice(offset, offset + limit) : slice(newestFirst(series), offset, limit);
    return { count, page: (offset, limit) => runs(offset, limit).map((run) => listedRun(run, kind)) };
  }
  const nodes = narrowed(graph.ofKind(kind), belongs).filter(({ label }) => matches(label));
  return { count: nodes.length, page: (offset, limit) => nodes.slice(offset, offset + limit).map(listed) };
}

function runsStartingWith(start: string, all: readonly Series[], kind: "journal" | "deviation"): Matches {
  const runs = all
    .flatMap((series) =>
      series.runs.keys.filter((key) => key.startsWith(start, TIME_DIGITS)).map((key) => ({ series, key })),
    )
    .sort((one, other) => (one.key < other.key ? 1 : -1));
  return {
    count: runs.length,
    page: (offset, limit) => runs.slice(offset, offset + limit).map((run) => listedRun(run, kind)),
  };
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
