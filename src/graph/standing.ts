import type { Injection, Outline } from "../model/outline.ts";
import { CATEGORIES, type Category } from "../model/run.ts";
import { append, derived } from "./derived.ts";
import { broke, deciding, type Estate, servicesHit } from "./estate.ts";
import type { RunRef } from "./series.ts";

/** In the order in which they call for attention. */
export const SERVICE_STATES = ["broke", "stale", "unchecked", "untested", "passed"] as const;
export type ServiceState = (typeof SERVICE_STATES)[number];

/** What the runs show of a service, or of one category of fault on it. */
export interface Standing {
  readonly state: ServiceState;
  /** The newest of the runs that put it in that state. */
  readonly run?: RunRef;
}

const UNTESTED: Standing = { state: "untested" };

/** The counted runs that applied a fault to a service, newest first, each with the verdict that it has there. */
export function runsOn(estate: Estate, service: string): readonly RunRef[] {
  return runsByService(estate).get(service) ?? [];
}

export function standingOf(estate: Estate, service: string): Standing {
  return standings(estate).get(service) ?? UNTESTED;
}

export function urgencyOf(state: ServiceState): number {
  return SERVICE_STATES.indexOf(state);
}

/** A service's standing in each category. `other` is no fault that one could set out to test, so is never untested. */
export function coverageOf(estate: Estate, service: string): Map<Category, Standing> {
  const byCategory = new Map<Category, RunRef[]>();
  for (const run of runsOn(estate, service)) {
    const applied = appliedTo(service, run);
    for (const category of new Set(applied.map((injection) => injection.category))) {
      const own = applied.filter((injection) => injection.category === category);
      append(byCategory, category, asRegards(own, run));
    }
  }
  const categories = CATEGORIES.filter((category) => category !== "other" || byCategory.has(category));
  return new Map(categories.map((category) => [category, judge(estate, byCategory.get(category) ?? [])]));
}

export function appliedTo(service: string, { series }: RunRef): Injection[] {
  return series.outline.injections.filter(
    ({ applied, hits }) => applied && hits.some((hit) => hit.service === service),
  );
}

const runsByService = derived((estate: Estate) => {
  const runs = new Map<string, RunRef[]>();
  for (const run of estate.counted) {
    for (const service of servicesHit(run.series.outline))
      append(runs, service, asRegards(appliedTo(service, run), run));
  }
  return runs;
});

/** Of faults that no check followed, a run is inconclusive whatever its own verdict. */
function asRegards(injections: readonly Injection[], run: RunRef): RunRef {
  if (!injections.every(({ unchecked }) => unchecked)) return run;
  const outline: Outline = { ...run.series.outline, verdict: "inconclusive", injections, causes: [] };
  return { ...run, series: { ...run.series, outline } };
}

const standings = derived(
  (estate: Estate) => new Map([...runsByService(estate)].map(([service, runs]) => [service, judge(estate, runs)])),
);

function judge(estate: Estate, runs: readonly RunRef[]): Standing {
  if (runs.length === 0) return UNTESTED;
  const decided = deciding(runs);
  const broken = decided.find(broke);
  if (broken) return { state: "broke", run: broken };
  const stale = decided.find((run) => estate.isStale(run));
  if (stale) return { state: "stale", run: stale };
  return decided.length > 0 ? { state: "passed", run: decided[0] } : { state: "unchecked", run: runs[0] };
}
