import { indexBy, slice } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { NS_PER_DAY } from "../base/time.ts";
import type { Outline } from "../model/outline.ts";
import { startOf } from "../model/run-key.ts";
import { EXPERIMENT_STATES, type ExperimentState } from "../model/states.ts";
import { placeKey, trackKey } from "../view/place.ts";
import { firstAfter, newestFirst, type RunRef, type Series } from "../view/series.ts";
import { clearsBreak, openBreaks, runsOfTrack } from "./breaks.ts";
import { withoutMatchedByNewer } from "./largest-faults.ts";
import { broke, isConclusive, type ScopedRuns } from "./scope.ts";

const FLAKY = { flips: 3, within: 10 };

/** An experiment's state in one place. */
export interface ShownExperimentState {
  readonly state: ExperimentState;
  /** The run that shows it. */
  readonly run: RunRef;
  /** The newest run of each series that speaks for that place. */
  readonly track: RunsNewestFirst;
}

export function experimentStates(scoped: ScopedRuns): Map<string, ExperimentState> {
  return new Map(
    byExperiment(scoped.counted).map((runs) => [experimentOf(runs), stateOfExperiment(scoped, runs).state]),
  );
}

/** Why the runs of an outline prove nothing, at all or of one of their faults. */
export function whyInconclusive({ status, injections, reason, void: isVoid }: Outline): string {
  if (isVoid) return "the run was voided";
  if (reason !== undefined) return reason;
  // An earlier release stored no reason, and a conclusive run has none for the faults that no check followed.
  if (status === "aborted") return "the system was unhealthy before any fault";
  if (status === "interrupted") return "the run was interrupted";
  if (status === "failed") return "the experiment itself failed";
  if (!injections.some(({ applied }) => applied)) return "no fault was applied";
  if (status === "deviated") return "a check had failed before the fault began";
  return injections.some(({ unchecked }) => unchecked) ? "nothing was checked after the fault" : "nothing was checked";
}

export type RunsNewestFirst = readonly [RunRef, ...RunRef[]];

/** The worst of its states in the places where a run was conclusive. */
export function stateOfExperiment(scoped: ScopedRuns, runs: RunsNewestFirst): ShownExperimentState {
  const [worst] = statesByPlace(scoped, runs);
  return worst && worst.state !== "unproven" ? worst : { state: "unproven", run: runs[0], track: runs };
}

/** Worst first, and last the places where no run was conclusive, since those change no state. */
export function statesByPlace(scoped: ScopedRuns, runs: readonly RunRef[]): ShownExperimentState[] {
  const rank = ({ state }: ShownExperimentState): number =>
    state === "unproven" ? Infinity : EXPERIMENT_STATES.indexOf(state);
  return grouped(runs, placeKey)
    .map((own) => stateOfTrack(scoped, own))
    .sort((a, b) => rank(a) - rank(b) || compareText(b.run.key, a.run.key));
}

/** `runs` are those of one experiment in one place. */
export function stateOfTrack(scoped: ScopedRuns, runs: RunsNewestFirst): ShownExperimentState {
  const [last, ...earlier] = runs.filter(isConclusive);
  if (!last) return { state: "unproven", run: runs[0], track: runs };
  const track = [last, ...earlier] as const;
  const [broken] = openBreaks(track);
  if (!broken) return { state: scoped.isStale(last) ? "stale" : "passing", run: last, track };
  const firstPass = firstAfter(seriesOf(track.filter((run) => !broke(run))));
  return { state: firstPass && firstPass.key < broken.key ? "regressed" : "failing", run: broken, track };
}

export function isBreak(state: ExperimentState | undefined): boolean {
  return state === "regressed" || state === "failing";
}

/** The run that brought the state about: the oldest break that is still open, or the pass that cleared the last. */
export function firstRunInState({ state, run, track }: ShownExperimentState): RunRef {
  if (state === "unproven") return firstAfter(seriesOf(track)) ?? run;
  const passes = track.filter((one) => !broke(one));
  const largest = withoutMatchedByNewer(passes);
  const lastClearing = (broken: RunRef): RunRef | undefined => largest.find((pass) => clearsBreak(pass, broken));
  const clearing = (broken: RunRef): RunRef[] => passes.filter((pass) => clearsBreak(pass, broken));
  const turns = isBreak(state)
    ? openBreaks(track).map((broken) => firstAfter([broken.series], lastClearing(broken)?.key))
    : withoutMatchedByNewer(track.filter(broke)).map((broken) => firstAfter(seriesOf(clearing(broken)), broken.key));
  const inOrder = turns.flatMap((turn) => turn ?? []).sort((a, b) => compareText(a.key, b.key));
  return inOrder.at(isBreak(state) ? 0 : -1) ?? firstAfter(seriesOf(passes)) ?? run;
}

/** The first of the breaks that are still open in the experiment and place of `broken`. */
export function firstOpenBreak(scoped: ScopedRuns, broken: RunRef): RunRef {
  const [newest = broken, ...earlier] = runsOfTrack(scoped, broken);
  const shown = stateOfTrack(scoped, [newest, ...earlier]);
  return isBreak(shown.state) ? firstRunInState(shown) : broken;
}

/** When an experiment came into its state. */
export function sinceOf(scoped: ScopedRuns, shown: ShownExperimentState): bigint {
  if (shown.state !== "stale") return startOf(firstRunInState(shown).key);
  return startOf(shown.run.key) + BigInt(scoped.scope.maxAgeDays) * NS_PER_DAY;
}

export function isFlaky(scoped: ScopedRuns, track: RunsNewestFirst): boolean {
  if (track.every(broke) || !track.some(broke)) return false;
  const verdicts = recentRuns(scoped, track).map(broke);
  return verdicts.filter((verdict, at) => at > 0 && verdict !== verdicts[at - 1]).length >= FLAKY.flips;
}

/** The runs by which a track is judged flaky, newest first. */
export function recentRuns(scoped: ScopedRuns, track: RunsNewestFirst): RunRef[] {
  return slice(newestFirst(seriesOf(track), scoped.bound), 0, FLAKY.within);
}

export function worstExperimentFirst(a: ShownExperimentState, b: ShownExperimentState): number {
  return EXPERIMENT_STATES.indexOf(a.state) - EXPERIMENT_STATES.indexOf(b.state);
}

export function byExperiment(runs: readonly RunRef[]): RunsNewestFirst[] {
  return grouped(runs, ({ experiment }) => experiment);
}

/** A track is the runs of one experiment in one place. */
export function byTrack(runs: readonly RunRef[]): RunsNewestFirst[] {
  return grouped(runs, trackKey);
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
