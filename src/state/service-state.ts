import { derived } from "../base/cache.ts";
import { append } from "../base/collections.ts";
import type { Injection, Outline } from "../model/outline.ts";
import { CATEGORIES, type Category } from "../model/run.ts";
import { SERVICE_STATES, type ServiceState } from "../model/states.ts";
import type { RunRef } from "../view/series.ts";
import { broke, decidingRuns, type ScopedRuns, servicesHit } from "./scope.ts";

/** What the runs show of a service, or of one category of fault on it. */
export interface ShownState {
  readonly state: ServiceState;
  /** The newest of the runs that put it in that state. */
  readonly run?: RunRef;
}

const UNTESTED: ShownState = { state: "untested" };

/** The counted runs that applied a fault to a service, newest first, each with the verdict that it has there. */
export function runsOn(scoped: ScopedRuns, service: string): readonly RunRef[] {
  return runsByService(scoped).get(service) ?? [];
}

export function stateOfService(scoped: ScopedRuns, service: string): ShownState {
  return serviceStates(scoped).get(service) ?? UNTESTED;
}

export function urgencyOf(state: ServiceState): number {
  return SERVICE_STATES.indexOf(state);
}

/** A service's state in each category. `other` is no fault that one could set out to test, so is never untested. */
export function coverageOf(scoped: ScopedRuns, service: string): Map<Category, ShownState> {
  const byCategory = new Map<Category, RunRef[]>();
  for (const run of runsOn(scoped, service)) {
    const applied = appliedTo(service, run);
    for (const category of new Set(applied.map((injection) => injection.category))) {
      const own = applied.filter((injection) => injection.category === category);
      append(byCategory, category, withVerdictFor(own, run));
    }
  }
  const categories = CATEGORIES.filter((category) => category !== "other" || byCategory.has(category));
  return new Map(categories.map((category) => [category, stateShownBy(scoped, byCategory.get(category) ?? [])]));
}

export function appliedTo(service: string, { series }: RunRef): Injection[] {
  return series.outline.injections.filter(
    ({ applied, hits }) => applied && hits.some((hit) => hit.service === service),
  );
}

const runsByService = derived((scoped: ScopedRuns) => {
  const runs = new Map<string, RunRef[]>();
  for (const run of scoped.counted) {
    for (const service of servicesHit(run.series.outline))
      append(runs, service, withVerdictFor(appliedTo(service, run), run));
  }
  return runs;
});

/** The run as it speaks of some of its faults: inconclusive if no check followed them, whatever its own verdict. */
function withVerdictFor(injections: readonly Injection[], run: RunRef): RunRef {
  if (!injections.every(({ unchecked }) => unchecked)) return run;
  const outline: Outline = { ...run.series.outline, verdict: "inconclusive", injections, causes: [] };
  return { ...run, series: { ...run.series, outline } };
}

const serviceStates = derived(
  (scoped: ScopedRuns) =>
    new Map([...runsByService(scoped)].map(([service, runs]) => [service, stateShownBy(scoped, runs)])),
);

function stateShownBy(scoped: ScopedRuns, runs: readonly RunRef[]): ShownState {
  if (runs.length === 0) return UNTESTED;
  const decided = decidingRuns(runs);
  const broken = decided.find(broke);
  if (broken) return { state: "broke", run: broken };
  const stale = decided.find((run) => scoped.isStale(run));
  if (stale) return { state: "stale", run: stale };
  return decided.length > 0 ? { state: "passed", run: decided[0] } : { state: "unchecked", run: runs[0] };
}
