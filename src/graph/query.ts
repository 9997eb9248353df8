import { hasDeviation } from "../mapping/rows.ts";
import type { Graph } from "./graph.ts";
import { type ListedNode, listed, listedRun } from "./listing.ts";
import { countRuns, newestFirst, slice } from "./series.ts";

export interface Matches {
  readonly count: number;
  page(offset: number, limit: number): ListedNode[];
}

/** The nodes of a kind whose label holds `filter`, in any case: runs newest first, the others by id. */
export function nodesOfKind(graph: Graph, kind: string, filter = ""): Matches {
  const wanted = filter.toLowerCase();
  const matches = (label: string): boolean => wanted === "" || label.toLowerCase().includes(wanted);
  if (kind === "journal" || kind === "deviation") {
    const series = graph.series.filter(
      ({ outline }) => matches(outline.status) && (kind === "journal" || hasDeviation(outline)),
    );
    return {
      count: countRuns(series),
      page: (offset, limit) => slice(newestFirst(series), offset, limit).map((run) => listedRun(run, kind)),
    };
  }
  const nodes = graph.ofKind(kind).filter(({ label }) => matches(label));
  return { count: nodes.length, page: (offset, limit) => nodes.slice(offset, offset + limit).map(listed) };
}
