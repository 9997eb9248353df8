import { BoundedCache, derived } from "../base/cache.ts";
import { compareText } from "../base/text.ts";
import type { RunKey } from "../model/run-key.ts";
import { startOf } from "../model/run-key.ts";
import type { ExperimentState } from "../model/states.ts";
import type { ShownExperimentState } from "../state/experiment-state.ts";
import {
  byTrack,
  firstRunInState,
  isBreak,
  isFlaky,
  seriesOf,
  sinceOf,
  stateOfTrack,
} from "../state/experiment-state.ts";
import type { SlowerRecovery } from "../state/recovery.ts";
import { slowerRecovery } from "../state/recovery.ts";
import { broke, type ScopedRuns } from "../state/scope.ts";
import { trackKey } from "../view/place.ts";
import type { RunRef } from "../view/series.ts";
import { countBefore, firstAfter } from "../view/series.ts";

/** Worst first. */
export const CHANGE_KINDS = [
  "broke",
  "rollback_failed",
  "slower_recovery",
  "went_stale",
  "fixed",
  "first_pass",
] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** What happened to one experiment in one place. */
export interface Change {
  readonly kind: ChangeKind;
  readonly at: bigint;
  /** The run that brought it about. */
  readonly run: RunRef;
  readonly flaky?: boolean;
  /** How many runs' rollbacks failed. `run` is the newest of them. */
  readonly times?: number;
  readonly recovery?: SlowerRecovery;
  /** For a break that is over, the pass that cleared it. */
  readonly fix?: RunRef;
}

export interface Changes {
  /** Worst first, then newest first. */
  readonly changes: readonly Change[];
  /** Of tracks that were no break at either end and yet broke in between, the last break. */
  readonly passingBreaks: readonly Change[];
}

/** What differs between the state in `before` and that in `now`, and what the runs in between left behind. */
export function changesBetween(before: ScopedRuns, now: ScopedRuns): Changes {
  return comparisons(now).remember(before.bound ?? "", () => compare(before, now));
}

const comparisons = derived((_: ScopedRuns) => new BoundedCache<Changes>(4));

function compare(before: ScopedRuns, now: ScopedRuns): Changes {
  const since = before.bound ?? "";
  const earlier = new Map(byTrack(before.counted).map((runs) => [trackKey(runs[0].series.outline), runs]));
  const changes: Change[] = [];
  const passingBreaks: Change[] = [];
  for (const runs of byTrack(now.counted)) {
    const earlierRuns = earlier.get(trackKey(runs[0].series.outline));
    const [was, is] = [earlierRuns && stateOfTrack(before, earlierRuns).state, stateOfTrack(now, runs)];
    changes.push(...changesOfState(now, was, is), ...failedRollbacks(now, runs, since));
    const recovery = is.state === "unproven" ? undefined : slowerRecovery(now, is.track, since);
    if (recovery) changes.push({ kind: "slower_recovery", ...startedBy(recovery.run), recovery });
    const lastBreak = isBreak(was) || isBreak(is.state) ? undefined : runs.find(broke);
    if (lastBreak && lastBreak.key >= since) {
      const fix = firstRunInState(is);
      passingBreaks.push({ kind: "broke", ...startedBy(lastBreak), flaky: isFlaky(now, is.track), fix });
    }
  }
  return { changes: changes.sort(worstThenNewest), passingBreaks: passingBreaks.sort(worstThenNewest) };
}

function changesOfState(now: ScopedRuns, was: ExperimentState | undefined, is: ShownExperimentState): Change[] {
  if (is.state === "unproven") return [];
  const changes: Change[] = [];
  const change = (kind: ChangeKind): Change => ({
    kind,
    ...startedBy(firstRunInState(is)),
    flaky: isFlaky(now, is.track),
  });
  if (isBreak(is.state)) return isBreak(was) ? [] : [change("broke")];
  if (isBreak(was)) changes.push(change("fixed"));
  if (was === undefined || was === "unproven") {
    changes.push({
      kind: "first_pass",
      ...startedBy(firstAfter(seriesOf(is.track.filter((run) => !broke(run)))) ?? is.run),
    });
  }
  if (is.state === "stale" && was !== "stale") changes.push({ kind: "went_stale", at: sinceOf(now, is), run: is.run });
  return changes;
}

function failedRollbacks(now: ScopedRuns, runs: readonly RunRef[], since: RunKey): Change[] {
  const failed = runs.filter(({ series, key }) => series.outline.failed_rollbacks && key >= since);
  const times = failed.reduce(
    (sum, { series }) => sum + countBefore(series, now.bound) - countBefore(series, since),
    0,
  );
  return failed[0] ? [{ kind: "rollback_failed", ...startedBy(failed[0]), times }] : [];
}

function startedBy(run: RunRef): Pick<Change, "at" | "run"> {
  return { at: startOf(run.key), run };
}

function worstThenNewest(a: Change, b: Change): number {
  return (
    CHANGE_KINDS.indexOf(a.kind) - CHANGE_KINDS.indexOf(b.kind) ||
    Number(b.at - a.at) ||
    compareText(b.run.key, a.run.key)
  );
}
