import { derived } from "../base/cache.ts";
import { append, indexBy } from "../base/collections.ts";
import { type Injection, isJudged, isOn, type ResolvedCheck } from "../model/outline.ts";
import { CATEGORIES, type Category } from "../model/run.ts";
import { type BreakRole, SERVICE_STATES, type ServiceState } from "../model/states.ts";
import type { RunRef } from "../view/series.ts";
import { decidingRuns, openFailures } from "./breaks.ts";
import { broke, passed, type ScopedRuns, servicesConcerned, servicesHit } from "./scope.ts";
import { failedChecks } from "./strength.ts";

/** What the runs show of a service, or of one category of fault on it. */
export interface ShownServiceState {
  readonly state: ServiceState;
  /** The newest of the runs that put it in that state. */
  readonly run?: RunRef;
  /** Its part in the failures of open breaks, newest first. */
  readonly breaks: readonly OpenFailure[];
  /** Of each experiment and place with no open break on it, the last pass on it. Newest first. */
  readonly passes?: readonly RunRef[];
}

/** A run that broke when it hit a service or, with `check`, one in which that check on the service failed. */
export interface OpenFailure {
  readonly run: RunRef;
  readonly check?: ResolvedCheck;
}

const UNTESTED: ShownServiceState = { state: "untested", breaks: [] };

/** The services that coverage and a gate look at. One that runs only watch is among them while its check is failed. */
export const servicesInScope = derived((scoped: ScopedRuns): readonly string[] => [...serviceSetOf(scoped)].sort());

export const serviceSetOf = derived(
  (scoped: ScopedRuns): ReadonlySet<string> => new Set([...scoped.services, ...failuresByService(scoped).keys()]),
);

export function brokeAs({ breaks }: ShownServiceState): BreakRole | undefined {
  const [hit, watched] = [breaks.some(({ check }) => !check), breaks.some(({ check }) => check)];
  return hit && watched ? "both" : hit ? "hit" : watched ? "watched" : undefined;
}

/** The counted runs that applied a fault to a service, newest first. */
export function runsOn(scoped: ScopedRuns, service: string): readonly RunRef[] {
  return runsByService(scoped).get(service) ?? [];
}

/** The counted runs that applied a fault to no service, newest first. */
export const runsOnNone = derived(({ counted }: ScopedRuns): readonly RunRef[] =>
  counted.filter(({ series }) => servicesHit(series.outline).length === 0),
);

/** The counted runs that aimed at or watched a service, newest first. */
export function runsConcerning(scoped: ScopedRuns, service: string): readonly RunRef[] {
  return runsByConcern(scoped).get(service) ?? [];
}

const runsByConcern = derived((scoped: ScopedRuns) =>
  indexBy(scoped.counted, ({ series }) => servicesConcerned(series.outline)),
);

/** Whether a run's verdict speaks for a fault on the service. It does not for one that no check followed. */
export function speaksFor({ series }: RunRef, service: string, category?: Category): boolean {
  return series.outline.injections.some(
    (fault) =>
      (category ?? fault.category) === fault.category && isJudged(series.outline, fault) && isOn(service, fault),
  );
}

export function stateOfService(scoped: ScopedRuns, service: string): ShownServiceState {
  return serviceStates(scoped).get(service) ?? UNTESTED;
}

/** The state that the faults on the service itself give it, whatever its checks did under others. */
export function stateOfOwnFaults(scoped: ScopedRuns, service: string, category?: Category): ShownServiceState {
  const known = ownStates(scoped).get(service);
  if (!known) return UNTESTED;
  const shown = known.get(category) ?? shownByOwnFaults(scoped, service, category);
  known.set(category, shown);
  return shown;
}

/** By each service that was hit, and then by the categories that have been asked about. */
const ownStates = derived(
  (scoped: ScopedRuns) =>
    new Map([...runsByService(scoped).keys()].map((id) => [id, new Map<Category | undefined, ShownServiceState>()])),
);

function shownByOwnFaults(scoped: ScopedRuns, service: string, category: Category | undefined): ShownServiceState {
  const all = runsOn(scoped, service);
  const runs = category
    ? all.filter((run) => appliedTo(service, run).some((fault) => fault.category === category))
    : all;
  if (runs.length === 0) return UNTESTED;
  const deciding = decidingRuns(
    scoped,
    runs.filter((run) => speaksFor(run, service, category)),
  );
  const breaks = deciding.filter(broke).map((run) => ({ run }));
  if (breaks[0]) return { state: "broke", run: breaks[0].run, breaks, passes: deciding.filter(passed) };
  if (!deciding[0]) return { state: "unchecked", run: runs[0], breaks };
  const stale = deciding.find((run) => scoped.isStale(run));
  return { state: stale ? "stale" : "passed", run: stale ?? deciding[0], breaks, passes: deciding };
}

export function urgencyOf(state: ServiceState): number {
  return SERVICE_STATES.indexOf(state);
}

/** What each category of fault on the service itself has shown. Nobody sets out to test `other`, so it is never untested. */
export function coverageOf(scoped: ScopedRuns, service: string): Map<Category, ShownServiceState> {
  const states = CATEGORIES.map((category) => [category, stateOfOwnFaults(scoped, service, category)] as const);
  return new Map(states.filter(([category, { state }]) => category !== "other" || state !== "untested"));
}

export function appliedTo(service: string, { series }: RunRef): Injection[] {
  return series.outline.injections.filter((injection) => injection.applied && isOn(service, injection));
}

const runsByService = derived((scoped: ScopedRuns) =>
  indexBy(scoped.counted, ({ series }) => servicesHit(series.outline)),
);

/** A break is on each service whose check failed in it, and on each that it hit. */
const failuresByService = derived((scoped: ScopedRuns): ReadonlyMap<string, readonly OpenFailure[]> => {
  const byService = new Map<string, OpenFailure[]>();
  for (const run of openFailures(scoped)) {
    for (const check of failedChecks(run.series.outline))
      for (const service of new Set(check.services.map((hit) => hit.service)))
        append(byService, service, { run, check });
    for (const service of servicesHit(run.series.outline))
      if (speaksFor(run, service)) append(byService, service, { run });
  }
  return byService;
});

const serviceStates = derived((scoped: ScopedRuns) => {
  const states = new Map(
    [...runsByService(scoped).keys()].map((service) => [service, stateOfOwnFaults(scoped, service)]),
  );
  for (const [service, breaks] of failuresByService(scoped))
    states.set(service, { state: "broke", run: breaks[0]?.run, breaks });
  return states;
});
