import { derived } from "../base/cache.ts";
import { concatMap, indexBy, slice } from "../base/collections.ts";
import { kindOf, nameOf } from "../model/graph.ts";
import type { Outline } from "../model/outline.ts";
import { STATUSES, VERDICTS } from "../model/run.ts";
import { TIME_DIGITS } from "../model/run-key.ts";
import { type Belongs, narrowed } from "../state/ownership.ts";
import { type RunScope, seriesWithin } from "../state/scope.ts";
import type { Graph } from "../view/graph.ts";
import { type ListedNode, listed, listedRun } from "../view/listed-node.ts";
import { countRuns, latestOfEach, newestFirst, type Series, seriesOf } from "../view/series.ts";

export interface Matches {
  readonly count: number;
  page(offset: number, limit: number): ListedNode[];
}

/**
 * The nodes of a kind whose label holds `filter`, in any case: runs newest first, the others by id. A run's label is
 * its status, so a filter that is part of no status is taken for a verdict, or else for the start of a run's id. A scope
 * leaves out other runs, and the experiments that have only those.
 */
export function nodesOfKind(graph: Graph, kind: string, filter = "", belongs?: Belongs, scope: RunScope = {}): Matches {
  const wanted = filter.toLowerCase();
  const matches = (label: string): boolean => wanted === "" || label.toLowerCase().includes(wanted);
  if (kind === "journal" || kind === "deviation") {
    const verdict = VERDICTS.find((one) => one === wanted);
    const ofKind = endingsWithin(graph, scope).filter(({ status }) => kind === "journal" || status !== "completed");
    if (!verdict && !STATUSES.some(matches)) {
      const start = kindOf(filter) === kind ? nameOf(filter) : filter;
      return runsStartingWith(
        start,
        concatMap(ofKind, ({ series }) => series),
        kind,
      );
    }
    const endings = ofKind.filter((one) => (verdict ? one.verdict === verdict : matches(one.status)));
    return {
      count: endings.reduce((sum, { runs }) => sum + runs, 0),
      page: (offset, limit) => {
        // The newest 15 runs are all in the 15 series of each ending that ran last.
        const newest = concatMap(endings, ({ series }) => series.slice(0, offset + limit));
        return slice(newestFirst(newest), offset, limit).map((run) => listedRun(run, kind));
      },
    };
  }
  const needsRun = kind === "experiment" && (scope.environment ?? scope.asOf) !== undefined;
  const nodes = narrowed(graph.ofKind(kind), belongs).filter(
    ({ id, label }) => matches(label) && (!needsRun || seriesWithin(graph.seriesAt(id), scope).length > 0),
  );
  return { count: nodes.length, page: (offset, limit) => nodes.slice(offset, offset + limit).map(listed) };
}

/** The runs that ended with one status and verdict. */
interface Ending extends Pick<Outline, "status" | "verdict"> {
  /** The one that ran last comes first. */
  readonly series: readonly Series[];
  readonly runs: number;
}

function endingsWithin(graph: Graph, scope: RunScope): readonly Ending[] {
  const within = seriesWithin(graph.series, scope);
  return within === graph.series ? allEndings(graph) : endingsOf(within);
}

const allEndings = derived(({ series }: Graph) => endingsOf(series));

function endingsOf(all: readonly Series[]): Ending[] {
  const alike = indexBy(seriesOf(latestOfEach(all)), ({ outline }) => [`${outline.status} ${outline.verdict}`]);
  return [...alike.values()].flatMap((series) => {
    const outline = series[0]?.outline;
    return outline ? { status: outline.status, verdict: outline.verdict, series, runs: countRuns(series) } : [];
  });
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
