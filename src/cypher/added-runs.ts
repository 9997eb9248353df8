import { derived } from "../base/cache.ts";
import { indexBy } from "../base/collections.ts";
import type { Outline } from "../model/outline.ts";
import type { Graph } from "../view/graph.ts";
import type { Series } from "../view/series.ts";
import { runEdges } from "../view/watch-rows.ts";
import type { SimilarRuns } from "./runs.ts";

export function allRuns(graph: Graph): SimilarRuns[] {
  return graph.series.map(({ outline, runs }) => ({ outline, keys: runs.keys }));
}

/** The runs that `graph` has gained, or undefined if a run of `earlier` is gone or may read differently. */
export function runsAddedSince(earlier: Graph, graph: Graph): SimilarRuns[] | undefined {
  if (!continues(earlier, graph)) return undefined;
  const [before, after] = [seriesByShape(earlier), seriesByShape(graph)];
  if ([...before.keys()].some((shape) => !after.has(shape))) return undefined;

  const added: SimilarRuns[] = [];
  for (const [shape, all] of after) {
    const had = before.get(shape) ?? [];
    const left = new Set(without(had, all).flatMap(({ runs }) => runs.keys));
    for (const { outline, runs } of without(all, had))
      added.push({ outline, keys: runs.keys.filter((key) => !left.delete(key)) });
    if (left.size > 0) return undefined;
  }
  return added;
}

/**
 * An upgrade may change a run's attrs and nothing that a graph holds. But a view reads every outline again after any
 * write that did more than add runs, and keeps the very same objects otherwise.
 */
function continues(earlier: Graph, graph: Graph): boolean {
  return [...earlier.log.series].every(([digest, { outline }]) => graph.log.series.get(digest)?.outline === outline);
}

/** A series that a write left alone keeps its object of keys. */
function without(all: readonly Series[], others: readonly Series[]): Series[] {
  const known = new Set(others.map(({ runs }) => runs));
  return all.filter(({ runs }) => !known.has(runs));
}

const seriesByShape = derived((graph: Graph) => indexBy(graph.series, ({ outline }) => [shapeOf(outline)]));

/** All that an outline gives to a run's nodes and edges. A topology's aliases can change it. */
const shapeOf = derived((outline: Outline): string =>
  JSON.stringify([outline.status, outline.verdict, outline.failed_rollbacks, runEdges(outline, "")]),
);
