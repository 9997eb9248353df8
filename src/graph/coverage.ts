import type { Category } from "../model/run.ts";
import { dependentsOf, mostDependedOnFirst } from "./dependencies.ts";
import { derived } from "./derived.ts";
import type { Estate } from "./estate.ts";
import { coverageOf, type ServiceState } from "./standing.ts";

/** One service's row of the grid of services and categories. */
export type CoverageRow = { readonly id: string; readonly dependents: number } & Record<ServiceState, Category[]>;

export const servicesByWeight = derived((estate: Estate): readonly string[] =>
  mostDependedOnFirst(estate.graph, estate.services),
);

export function coverageRow(estate: Estate, id: string): CoverageRow {
  const dependents = dependentsOf(estate.graph, id);
  const row: CoverageRow = { id, dependents, broke: [], stale: [], unchecked: [], untested: [], passed: [] };
  for (const [category, { state }] of coverageOf(estate, id)) row[state].push(category);
  return row;
}
