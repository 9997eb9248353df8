import { derived } from "../base/cache.ts";
import { concatMap } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { Article } from "../model/articles.ts";
import { type Risk, risksIn } from "../model/topology.ts";
import { articlesInUse, type CellStatus, cellOf, type LineageCell } from "../state/control-state.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { type ShownServiceState, stateOfService, urgencyOf } from "../state/service-state.ts";
import { dependenciesOf, distances } from "../view/dependency-graph.ts";
import type { Graph } from "../view/graph.ts";
import { servicesByDependents } from "./coverage.ts";

const TIERS = ["edge", "service", "data"];

export interface MappedService {
  readonly id: string;
  readonly label: string;
  readonly tier: string | null;
  readonly owner: string | null;
  readonly risks: Risk[];
  readonly shown: ShownServiceState;
  /** Its worst cell, as Tumult ranks them. */
  readonly status: CellStatus | "unknown";
  readonly cells: readonly LineageCell[];
}

/** Worst first, then most depended on. Around a centre: what it needs and what needs it, nearest first. */
export function servicesToMap(scoped: ScopedRuns, centre?: string): readonly string[] {
  if (centre === undefined) return worstFirst(scoped);
  const { needs, neededBy } = dependenciesOf(scoped.graph);
  const [below, above] = [distances([centre], needs), distances([centre], neededBy)];
  const distanceTo = (id: string): number => Math.min(below.get(id) ?? Infinity, above.get(id) ?? Infinity);
  const related = worstFirst(scoped).filter((id) => id !== centre && distanceTo(id) < Infinity);
  return [centre, ...related.sort((a, b) => distanceTo(a) - distanceTo(b))];
}

/** Those that some run or the policy maps to. Any other would fill the map, and leave every service "untested". */
export function articlesToMap(scoped: ScopedRuns): Article[] {
  return scoped.graph.articles.filter(({ id }) => articlesInUse(scoped).has(id));
}

/** Sorted by tier, then id. */
export function inTiers(graph: Graph, ids: readonly string[]): string[] {
  const rankOf = (id: string): number => {
    const rank = TIERS.indexOf(String(graph.nodes.get(id)?.attrs.tier));
    return rank < 0 ? TIERS.length : rank;
  };
  return ids.toSorted((a, b) => rankOf(a) - rankOf(b) || compareText(a, b));
}

export function mapService(scoped: ScopedRuns, id: string, articles: readonly Article[]): MappedService {
  const { label = id, attrs = {} } = scoped.graph.nodes.get(id) ?? {};
  const cells = articles.toSorted((a, b) => compareText(a.id, b.id)).map((article) => cellOf(scoped, article, id));
  const worst = (["broken", "untested", "evidenced"] as const).find((one) => cells.some((cell) => cell.status === one));
  return {
    id,
    label,
    tier: typeof attrs.tier === "string" ? attrs.tier : null,
    owner: typeof attrs.owner === "string" ? attrs.owner : null,
    risks: risksIn(attrs),
    shown: stateOfService(scoped, id),
    status: worst ?? "unknown",
    cells,
  };
}

/** The dependencies among `page`, and between it and `earlier` pages, so that the pages together hold each once. */
export function dependenciesAmong(
  graph: Graph,
  page: readonly string[],
  earlier: readonly string[],
): [string, string][] {
  const { needs } = dependenciesOf(graph);
  const [fresh, listed] = [new Set(page), new Set([...earlier, ...page])];
  return concatMap([...listed].sort(), (src) =>
    (needs.get(src) ?? [])
      .filter((dst) => (fresh.has(src) ? listed : fresh).has(dst))
      .map((dst): [string, string] => [src, dst]),
  );
}

const worstFirst = derived((scoped: ScopedRuns): readonly string[] => {
  const urgency = (id: string): number => urgencyOf(stateOfService(scoped, id).state);
  return servicesByDependents(scoped).toSorted((a, b) => urgency(a) - urgency(b));
});
