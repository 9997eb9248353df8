import { indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { NS_PER_DAY } from "../base/time.ts";
import type { Outline } from "../model/outline.ts";
import { startOf } from "../model/run-key.ts";
import { EXPERIMENT_STATES, type ExperimentState } from "../model/states.ts";
import { placeKey, trackKey } from "../view/place.ts";
import { firstAfter, newestRuns, type RunRef, seriesOf } from "../view/series.ts";
import { decidingRuns, lastBreakOf } from "./breaks.ts";
import { broke, isConclusive, passed, type ScopedRuns } from "./scope.ts";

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
export function whyInconclusive({ injections, reason, void: isVoid }: Outline): string {
  if (isVoid) return "the run was voided";
  const isUnconfirmed = injections.some(({ unchecked, unconfirmed }) => unchecked && unconfirmed);
  return reason ?? (isUnconfirmed ? "nothing shows that the fault hit" : "no check speaks for that fault");
}

export type RunsNewestFirst = readonly [RunRef, ...RunRef[]];

/** Whether a run's verdict bears on the question: by default, if it has one. */
export type Speaks = (run: RunRef) => boolean;

/** The worst of its states in the places where a run was conclusive. */
export function stateOfExperiment(scoped: ScopedRuns, runs: RunsNewestFirst): ShownExperimentState {
  const [worst] = statesByPlace(scoped, runs);
  return worst && worst.state !== "unproven" ? worst : { state: "unproven", run: runs[0], track: runs };
}

/** Worst first, and last the places where no run was conclusive, since those change no state. */
export function statesByPlace(scoped: ScopedRuns, runs: readonly RunRef[], speaks?: Speaks): ShownExperimentState[] {
  const rank = ({ state }: ShownExperimentState): number =>
    state === "unproven" ? Infinity : EXPERIMENT_STATES.indexOf(state);
  return grouped(runs, placeKey)
    .map((own) => stateOfTrack(scoped, own, speaks))
    .sort((a, b) => rank(a) - rank(b) || compareText(b.run.key, a.run.key));
}

/** `runs` are those of one experiment in one place. */
export function stateOfTrack(
  scoped: ScopedRuns,
  runs: RunsNewestFirst,
  speaks: Speaks = isConclusive,
): ShownExperimentState {
  const [newest, ...earlier] = runs.filter(speaks);
  const [run] = newest ? decidingRuns(scoped, [newest, ...earlier]) : [];
  if (!newest || !run) return { state: "unproven", run: runs[0], track: runs };
  const track = [newest, ...earlier] as const;
  if (!broke(run)) return { state: scoped.isStale(run) ? "stale" : "passing", run, track };
  const firstPass = firstPassOf(track);
  return { state: firstPass && firstPass.key < openerOf(scoped, run).key ? "regressed" : "failing", run, track };
}

export function isBreak(state: ExperimentState | undefined): boolean {
  return state === "regressed" || state === "failing";
}

export function firstPassOf(track: readonly RunRef[]): RunRef | undefined {
  return firstAfter(seriesOf(track.filter(passed)));
}

/** The run that opened the break in which a failure is still open. */
export function openerOf(scoped: ScopedRuns, failure: RunRef): RunRef {
  return lastBreakOf(scoped, failure)?.opened ?? failure;
}

/** When an experiment came into its state: its break opened, its last one was cleared, or it first ran or passed. */
export function sinceOf(scoped: ScopedRuns, { state, run, track }: ShownExperimentState): bigint {
  if (state === "stale") return startOf(run.key) + BigInt(scoped.scope.maxAgeDays) * NS_PER_DAY;
  if (state === "unproven") return startOf((firstAfter(seriesOf(track)) ?? run).key);
  if (isBreak(state)) return startOf(openerOf(scoped, run).key);
  const cleared = track.some(broke) ? lastBreakOf(scoped, run)?.cleared : undefined;
  return startOf((cleared ?? firstPassOf(track) ?? run).key);
}

export function isFlaky(scoped: ScopedRuns, track: RunsNewestFirst): boolean {
  if (track.every(broke) || !track.some(broke)) return false;
  const verdicts = recentRuns(scoped, track).map(broke);
  return verdicts.filter((verdict, at) => at > 0 && verdict !== verdicts[at - 1]).length >= FLAKY.flips;
}

/** The runs by which a track is judged flaky, newest first. */
export function recentRuns(scoped: ScopedRuns, track: RunsNewestFirst): RunRef[] {
  return newestRuns(track, FLAKY.within, scoped.bound);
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
