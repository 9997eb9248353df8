import { derived } from "../base/cache.ts";
import type { Category } from "../model/run.ts";
import type { ServiceState } from "../model/states.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { coverageOf } from "../state/service-state.ts";
import { dependentsOf, mostDependedOnFirst } from "../view/dependency-graph.ts";

/** One service's row of the grid of services and categories. */
export type CoverageRow = { readonly id: string; readonly dependents: number } & Record<ServiceState, Category[]>;

export const servicesByDependents = derived((scoped: ScopedRuns): readonly string[] =>
  mostDependedOnFirst(scoped.graph, scoped.services),
);

export function coverageRow(scoped: ScopedRuns, id: string): CoverageRow {
  const dependents = dependentsOf(scoped.graph, id);
  const row: CoverageRow = { id, dependents, broke: [], stale: [], unchecked: [], untested: [], passed: [] };
  for (const [category, { state }] of coverageOf(scoped, id)) row[state].push(category);
  return row;
}
