import { derived } from "../base/cache.ts";
import { indexBy, slice } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { NS_PER_DAY } from "../base/time.ts";
import type { Outline } from "../model/outline.ts";
import { startOf } from "../model/run-key.ts";
import { EXPERIMENT_STATES, type ExperimentState } from "../model/states.ts";
import { countBefore, firstAfter, newestFirst, type RunRef, type Series } from "../view/series.ts";
import { broke, decidingRuns, isConclusive, type ScopedRuns, servicesAimedAt, servicesHit } from "./scope.ts";
import { runsOn } from "./service-state.ts";

const FLAKY = { flips: 3, within: 10 };

/** An experiment's state in the environment where it is worst. */
export interface ShownExperimentState {
  readonly state: ExperimentState;
  /** The run that shows it. */
  readonly run: RunRef;
  /** The newest run of each series that speaks for that environment. */
  readonly track: readonly RunRef[];
}

export interface History extends ShownExperimentState {
  readonly id: string;
  readonly flaky: boolean;
  readonly runs: number;
  readonly last: RunRef;
  /** When it came into this state. */
  readonly since: bigint;
  readonly lastPass: RunRef | undefined;
  readonly series: readonly Series[];
}

export interface HistoryFilter {
  readonly service?: string;
  readonly experiment?: string;
}

/** Worst first, and the latest change first. With a service, only the runs aimed at it speak. */
export function historiesOf(scoped: ScopedRuns, { service, experiment }: HistoryFilter): readonly History[] {
  if (service === undefined && experiment === undefined) return allHistories(scoped);
  // A retired experiment still has a past, for whoever asks for it by name.
  const runs = (experiment === undefined ? scoped.counted : scoped.latest).filter(
    ({ series: { outline } }) =>
      (experiment === undefined || outline.experiment === experiment) &&
      (service === undefined || speaksOf(outline, service)),
  );
  return historiesIn(scoped, runs);
}

/** Services on which an experiment's break stands although it has since passed, because that was on another. */
export const unclearedBreaks = derived((scoped: ScopedRuns): readonly { experiment: string; service: string }[] => {
  const sound = new Set(allHistories(scoped).flatMap(({ id, run }) => (broke(run) ? [] : id)));
  return scoped.services.flatMap((service) =>
    decidingRuns(runsOn(scoped, service))
      .filter((run) => broke(run) && sound.has(run.series.outline.experiment))
      .map(({ series }) => ({ experiment: series.outline.experiment, service })),
  );
});

export function experimentStates(scoped: ScopedRuns): Map<string, ExperimentState> {
  return new Map(byExperiment(scoped.counted).map((runs) => [idOf(runs), stateOfExperiment(scoped, runs).state]));
}

/** Why the runs of an outline prove nothing, at all or of one of their faults. */
export function whyInconclusive({ status, injections }: Outline): string {
  if (status === "aborted") return "the system was unhealthy before any fault";
  if (status === "interrupted") return "the run was interrupted";
  if (status === "failed") return "the experiment itself failed";
  if (!injections.some(({ applied }) => applied)) return "no fault was applied";
  if (status === "deviated") return "a check had failed before the fault began";
  return injections.some(({ unchecked }) => unchecked) ? "nothing was checked after the fault" : "nothing was checked";
}

/** A verdict says nothing of a service that the run meant to hit and did not. */
function speaksOf(outline: Outline, service: string): boolean {
  const missed = outline.verdict !== "inconclusive" && !servicesHit(outline).includes(service);
  return !missed && servicesAimedAt(outline).includes(service);
}

/** Newest first. */
type Runs = readonly [RunRef, ...RunRef[]];

const allHistories = derived((scoped: ScopedRuns) => historiesIn(scoped, scoped.counted));

function historiesIn(scoped: ScopedRuns, runs: readonly RunRef[]): History[] {
  return byExperiment(runs)
    .map((own) => historyOf(scoped, own))
    .sort((a, b) => byUrgency(a, b) || +b.flaky - +a.flaky || Number(b.since - a.since) || compareText(a.id, b.id));
}

function historyOf(scoped: ScopedRuns, runs: Runs): History {
  const condition = stateOfExperiment(scoped, runs);
  const series = seriesOf(runs);
  return {
    ...condition,
    id: idOf(runs),
    flaky: byEnvironment(runs).some((track) => isFlaky(scoped, track)),
    runs: series.reduce((sum, one) => sum + countBefore(one, scoped.bound), 0),
    last: runs[0],
    since: sinceOf(scoped, condition),
    lastPass: condition.track.find((run) => run.series.outline.verdict === "passed"),
    series,
  };
}

function stateOfExperiment(scoped: ScopedRuns, runs: Runs): ShownExperimentState {
  const conditions = byEnvironment(runs).map((track): ShownExperimentState => {
    const [run] = track;
    if (broke(run)) return { state: track.every(broke) ? "failing" : "regressed", run, track };
    return { state: scoped.isStale(run) ? "stale" : "passing", run, track };
  });
  return conditions.sort(byUrgency)[0] ?? { state: "unproven", run: runs[0], track: runs };
}

function sinceOf(scoped: ScopedRuns, { state, run, track }: ShownExperimentState): bigint {
  if (state === "stale") return startOf(run.key) + BigInt(scoped.scope.maxAgeDays) * NS_PER_DAY;
  const agrees = (other: RunRef): boolean => other.series.outline.verdict === run.series.outline.verdict;
  const turn = track.find((other) => !agrees(other));
  return startOf((firstAfter(seriesOf(track.filter(agrees)), turn?.key) ?? run).key);
}

function isFlaky(scoped: ScopedRuns, track: Runs): boolean {
  if (track.every(broke) || !track.some(broke)) return false;
  const verdicts = slice(newestFirst(seriesOf(track), scoped.bound), 0, FLAKY.within).map(broke);
  return verdicts.filter((verdict, at) => at > 0 && verdict !== verdicts[at - 1]).length >= FLAKY.flips;
}

function byUrgency(a: ShownExperimentState, b: ShownExperimentState): number {
  return EXPERIMENT_STATES.indexOf(a.state) - EXPERIMENT_STATES.indexOf(b.state);
}

function byExperiment(runs: readonly RunRef[]): Runs[] {
  return grouped(runs, ({ experiment }) => experiment);
}

/** Only conclusive runs, since no other changes a state. */
function byEnvironment(runs: readonly RunRef[]): Runs[] {
  return grouped(runs.filter(isConclusive), ({ environment }) => environment);
}

function grouped(runs: readonly RunRef[], keyOf: (outline: Outline) => string | undefined): Runs[] {
  const groups = [...indexBy(runs, ({ series }) => [keyOf(series.outline)]).values()];
  return groups.filter((group): group is [RunRef, ...RunRef[]] => group.length > 0);
}

function idOf([{ series }]: Runs): string {
  return series.outline.experiment;
}

function seriesOf(runs: readonly RunRef[]): Series[] {
  return runs.map(({ series }) => series);
}
