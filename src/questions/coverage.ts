import { derived } from "../base/cache.ts";
import { faultsBefore } from "../model/outline.ts";
import type { Category } from "../model/run.ts";
import { CATEGORIES } from "../model/run.ts";
import type { ServiceState } from "../model/states.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { coverageOf, servicesInScope, stateOfService } from "../state/service-state.ts";
import { dependentsOf, mostDependedOnFirst } from "../view/dependency-graph.ts";

/** One service's row of the grid of services and categories. */
export type CoverageRow = { readonly id: string; readonly dependents: number } & Record<ServiceState, Category[]>;

export const servicesByDependents = derived((scoped: ScopedRuns): readonly string[] =>
  mostDependedOnFirst(scoped.graph, servicesInScope(scoped)),
);

/** A category is also `broke` where the service's check failed under such a fault on another service. */
export function coverageRow(scoped: ScopedRuns, id: string): CoverageRow {
  const dependents = dependentsOf(scoped.graph, id);
  const row: CoverageRow = { id, dependents, broke: [], stale: [], unchecked: [], untested: [], passed: [] };
  const own = coverageOf(scoped, id);
  const failedUnder = stateOfService(scoped, id).breaks.flatMap(({ run, check }) =>
    check ? faultsBefore(run.series.outline, check).map(({ category }) => category) : [],
  );
  for (const category of CATEGORIES) {
    const state = failedUnder.includes(category) ? "broke" : own.get(category)?.state;
    if (state) row[state].push(category);
  }
  return row;
}
