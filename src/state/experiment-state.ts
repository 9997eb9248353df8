import { indexBy, slice } from "../base/collections.ts";
import { NS_PER_DAY } from "../base/time.ts";
import type { Outline } from "../model/outline.ts";
import { startOf } from "../model/run-key.ts";
import { EXPERIMENT_STATES, type ExperimentState } from "../model/states.ts";
import { firstAfter, newestFirst, type RunRef, type Series } from "../view/series.ts";
import { broke, isConclusive, type ScopedRuns } from "./scope.ts";

const FLAKY = { flips: 3, within: 10 };

/** An experiment's state in the environment where it is worst. */
export interface ShownExperimentState {
  readonly state: ExperimentState;
  /** The run that shows it. */
  readonly run: RunRef;
  /** The newest run of each series that speaks for that environment. */
  readonly track: readonly RunRef[];
}

export function experimentStates(scoped: ScopedRuns): Map<string, ExperimentState> {
  return new Map(
    byExperiment(scoped.counted).map((runs) => [experimentOf(runs), stateOfExperiment(scoped, runs).state]),
  );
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

export type RunsNewestFirst = readonly [RunRef, ...RunRef[]];

export function stateOfExperiment(scoped: ScopedRuns, runs: RunsNewestFirst): ShownExperimentState {
  const states = byEnvironment(runs).map((track): ShownExperimentState => {
    const [run] = track;
    if (broke(run)) return { state: track.every(broke) ? "failing" : "regressed", run, track };
    return { state: scoped.isStale(run) ? "stale" : "passing", run, track };
  });
  return states.sort(worstExperimentFirst)[0] ?? { state: "unproven", run: runs[0], track: runs };
}

export function sinceOf(scoped: ScopedRuns, { state, run, track }: ShownExperimentState): bigint {
  if (state === "stale") return startOf(run.key) + BigInt(scoped.scope.maxAgeDays) * NS_PER_DAY;
  const agrees = (other: RunRef): boolean => other.series.outline.verdict === run.series.outline.verdict;
  const turn = track.find((other) => !agrees(other));
  return startOf((firstAfter(seriesOf(track.filter(agrees)), turn?.key) ?? run).key);
}

export function isFlaky(scoped: ScopedRuns, track: RunsNewestFirst): boolean {
  if (track.every(broke) || !track.some(broke)) return false;
  const verdicts = slice(newestFirst(seriesOf(track), scoped.bound), 0, FLAKY.within).map(broke);
  return verdicts.filter((verdict, at) => at > 0 && verdict !== verdicts[at - 1]).length >= FLAKY.flips;
}

export function worstExperimentFirst(a: ShownExperimentState, b: ShownExperimentState): number {
  return EXPERIMENT_STATES.indexOf(a.state) - EXPERIMENT_STATES.indexOf(b.state);
}

export function byExperiment(runs: readonly RunRef[]): RunsNewestFirst[] {
  return grouped(runs, ({ experiment }) => experiment);
}

/** Only conclusive runs, since no other changes a state. */
export function byEnvironment(runs: readonly RunRef[]): RunsNewestFirst[] {
  return grouped(runs.filter(isConclusive), ({ environment }) => environment);
}

function grouped(runs: readonly RunRef[], keyOf: (outline: Outline) => string | undefined): RunsNewestFirst[] {
  const groups = [...indexBy(runs, ({ series }) => [keyOf(series.outline)]).values()];
  return groups.filter((group): group is [RunRef, ...RunRef[]] => group.length > 0);
}

export function experimentOf([{ series }]: RunsNewestFirst): string {
  return series.outline.experiment;
}

export function seriesOf(runs: readonly RunRef[]): Series[] {
  return runs.map(({ series }) => series);
}
