import { derived } from "../base/cache.ts";
import { append } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { CheckResult, Injection, Outline } from "../model/outline.ts";
import { CATEGORIES, type Category } from "../model/run.ts";
import type { BreakRole } from "../model/states.ts";
import { SERVICE_STATES, type ServiceState } from "../model/states.ts";
import type { RunRef } from "../view/series.ts";
import { decidingRuns } from "./breaks.ts";
import { openFailedChecks } from "./failed-checks.ts";
import { isOn } from "./repeats.ts";
import { broke, type ScopedRuns, servicesHit } from "./scope.ts";

/** What the runs show of a service, or of one category of fault on it. */
export interface ShownServiceState {
  readonly state: ServiceState;
  /** The newest of the runs that put it in that state. */
  readonly run?: RunRef;
  /** Those that are open, newest first. */
  readonly breaks: readonly OpenBreak[];
}

/** A run that broke when it hit the service or, with `check`, one in which that check on the service failed. */
export interface OpenBreak {
  readonly run: RunRef;
  readonly check?: CheckResult;
}

const UNTESTED: ShownServiceState = { state: "untested", breaks: [] };

/** The services that coverage and a gate look at. One that runs only watch is among them while its check is failed. */
export const servicesInScope = derived((scoped: ScopedRuns): readonly string[] =>
  [...new Set([...scoped.services, ...openFailedChecks(scoped).keys()])].sort(),
);

export function brokeAs({ breaks }: ShownServiceState): BreakRole | undefined {
  const [hit, watched] = [breaks.some(({ check }) => !check), breaks.some(({ check }) => check)];
  return hit && watched ? "both" : hit ? "hit" : watched ? "watched" : undefined;
}

/** The counted runs that applied a fault to a service, newest first, each with the verdict that it has there. */
export function runsOn(scoped: ScopedRuns, service: string): readonly RunRef[] {
  return runsByService(scoped).get(service) ?? [];
}

export function stateOfService(scoped: ScopedRuns, service: string): ShownServiceState {
  return serviceStates(scoped).get(service) ?? UNTESTED;
}

/** The state that the faults on the service itself give it, whatever its checks did under others. */
export function stateOfOwnFaults(scoped: ScopedRuns, service: string): ShownServiceState {
  return stateShownBy(scoped, runsOn(scoped, service));
}

export function urgencyOf(state: ServiceState): number {
  return SERVICE_STATES.indexOf(state);
}

/** What each category of fault on the service itself has shown. Nobody sets out to test `other`, so it is never untested. */
export function coverageOf(scoped: ScopedRuns, service: string): Map<Category, ShownServiceState> {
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
  return series.outline.injections.filter((injection) => injection.applied && isOn(service, injection));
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
export function withVerdictFor(injections: readonly Injection[], run: RunRef): RunRef {
  if (!injections.every(({ unchecked }) => unchecked)) return run;
  const outline: Outline = { ...run.series.outline, verdict: "inconclusive", injections, causes: [] };
  return { ...run, series: { ...run.series, outline } };
}

const serviceStates = derived((scoped: ScopedRuns) => {
  const states = new Map([...runsByService(scoped)].map(([service, runs]) => [service, stateShownBy(scoped, runs)]));
  for (const [service, failed] of openFailedChecks(scoped)) {
    const breaks = [...failed, ...(states.get(service)?.breaks ?? [])].sort((a, b) =>
      compareText(b.run.key, a.run.key),
    );
    states.set(service, { state: "broke", run: breaks[0]?.run, breaks });
  }
  return states;
});

function stateShownBy(scoped: ScopedRuns, runs: readonly RunRef[]): ShownServiceState {
  if (runs.length === 0) return UNTESTED;
  const decided = decidingRuns(runs);
  const breaks = decided.filter(broke).map((run) => ({ run }));
  if (breaks[0]) return { state: "broke", run: breaks[0].run, breaks };
  const stale = decided.find((run) => scoped.isStale(run));
  if (stale) return { state: "stale", run: stale, breaks };
  return decided.length > 0
    ? { state: "passed", run: decided[0], breaks }
    : { state: "unchecked", run: runs[0], breaks };
}
