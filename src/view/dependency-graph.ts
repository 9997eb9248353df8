import { derived } from "../base/cache.ts";
import { append } from "../base/collections.ts";
import type { Graph } from "./graph.ts";

type Links = ReadonlyMap<string, readonly string[]>;

export interface Dependencies {
  /** What each service depends on directly, sorted. */
  readonly needs: Links;
  readonly neededBy: Links;
}

export const dependenciesOf = derived((graph: Graph): Dependencies => {
  const [needs, neededBy] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const { src, rel, dst } of graph.edges) {
    if (rel !== "depends_on") continue;
    append(needs, src, dst);
    append(neededBy, dst, src);
  }
  for (const list of [...needs.values(), ...neededBy.values()]) list.sort();
  return { needs, neededBy };
});

/** How many links each service is from the nearest of `starts`, for those within `depth`. Nearest first. */
export function distances(starts: readonly string[], links: Links, depth = Infinity): Map<string, number> {
  const found = new Map(starts.map((id) => [id, 0]));
  // A map's iterator also visits what is added on the way, which makes it the queue.
  for (const [id, distance] of found) {
    if (distance >= depth) break;
    for (const next of links.get(id) ?? []) if (!found.has(next)) found.set(next, distance + 1);
  }
  return found;
}

/** How many other services depend on one, directly or not. */
export function dependentsOf(graph: Graph, service: string): number {
  return dependentCounts(graph).get(service) ?? 0;
}

/** Sorts services that are in the order of their ids. */
export function mostDependedOnFirst(graph: Graph, services: readonly string[]): string[] {
  const counts = dependentCounts(graph);
  return services.toSorted((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0));
}

const dependentCounts = derived((graph: Graph) => {
  const { neededBy } = dependenciesOf(graph);
  return new Map([...neededBy.keys()].map((id) => [id, distances([id], neededBy).size - 1]));
});
