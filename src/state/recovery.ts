import { BoundedCache, derived } from "../base/cache.ts";
import { concatMap } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { type RunKey, recoveryOf } from "../model/run-key.ts";
import { countBefore, newestFirst, oldestFirst, type RunRef, seriesOf } from "../view/series.ts";
import { runsOfTrack, uncleared } from "./breaks.ts";
import { passed, type ScopedRuns } from "./scope.ts";
import { isAsHard, weaknessOf } from "./strength.ts";
import { hasMissed } from "./trials.ts";

const RECENT_RUNS = 3;
const BASELINE = { fewest: 3, most: 10 };
const GROWTH = { factor: 1.5, seconds: 5 };
/** How far to look for runs that have a recovery time. */
const MOST_SEARCHED = 50;

export interface SlowerRecovery {
  readonly fromSeconds: number;
  readonly toSeconds: number;
  /** The newest run that has a recovery time. */
  readonly run: RunRef;
}

/**
 * Whether the last runs of one experiment in one place, after `since`, recovered more slowly than those before it.
 * Where few came before, the earliest after it serve as well. Runs with a smaller fault are not compared.
 */
export function slowerRecovery(
  scoped: ScopedRuns,
  track: readonly RunRef[],
  since: RunKey,
): SlowerRecovery | undefined {
  const timed = (runs: Iterable<RunRef>, most: number): RunRef[] => {
    const found: RunRef[] = [];
    let searched = 0;
    for (const run of runs) {
      if (recoveryOf(run.key) !== undefined) found.push(run);
      if (found.length === most || ++searched === MOST_SEARCHED) break;
    }
    return found;
  };
  const [latest] = track;
  if (!latest || latest.key < since) return undefined;
  const series = seriesOf(track.filter((run) => isAsHard(run.series.outline, latest.series.outline)));
  const recent = timed(newestFirst(series, scoped.bound), RECENT_RUNS).filter(({ key }) => key >= since);
  const [run] = recent;
  if (!run) return undefined;

  const baseline = timed(newestFirst(series, since), BASELINE.most);
  if (baseline.length < BASELINE.fewest) {
    const earliest = timed(oldestFirst(series, since), BASELINE.fewest - baseline.length);
    baseline.push(...earliest.filter(({ key }) => key < run.key));
  }
  const secondsOf = (runs: readonly RunRef[]): number[] => runs.flatMap(({ key }) => recoveryOf(key) ?? []);
  const [before, after] = [
    secondsOf(baseline),
    secondsOf(recent.filter(({ key }) => !baseline.some((one) => one.key === key))),
  ];
  return before.length >= BASELINE.fewest && hasGrown(before, after)
    ? { fromSeconds: median(before), toSeconds: median(after), run }
    : undefined;
}

function hasGrown(before: readonly number[], after: readonly number[]): boolean {
  const [from, to] = [median(before), median(after)];
  const mean = before.reduce((sum, seconds) => sum + seconds, 0) / before.length;
  const deviation = Math.sqrt(before.reduce((sum, seconds) => sum + (seconds - mean) ** 2, 0) / (before.length - 1));
  // A two-sample t-test in effect: the fewer the runs, the more standard errors it takes.
  const scatter = (3 + 12 / before.length) * deviation * Math.sqrt(1 / before.length + 1 / after.length);
  // A last run that is quick again ends the trend.
  return [to, after[0] ?? 0].every((seconds) => isWorseRecovery(seconds, from)) && to - from > scatter;
}

/** A recovery is worse once it has grown by half and by 5 s. */
export function isWorseRecovery(seconds: number, before: number): boolean {
  return seconds >= before * GROWTH.factor && seconds - before >= GROWTH.seconds;
}

/** The passes of a run's track that took longer than `limit` to recover, and that no quick one has cleared. Newest first. */
export function slowRecoveries(scoped: ScopedRuns, run: RunRef, limit: number): readonly RunRef[] {
  const track = runsOfTrack(scoped, run);
  const byTrack = slowByLimit(scoped).remember(String(limit), () => new Map());
  const slow = byTrack.get(track) ?? slowAmong(lastTimedPasses(scoped, track), limit);
  byTrack.set(track, slow);
  return slow;
}

const slowByLimit = derived((_: ScopedRuns) => new BoundedCache<Map<readonly RunRef[], readonly RunRef[]>>(64));

/** The same among some passes of one track that have a recovery time, given newest first. */
export function slowAmong(passes: readonly RunRef[], limit: number): RunRef[] {
  return uncleared(passes, ({ key }) => (recoveryOf(key) ?? 0) > limit, makesGoodRecovery);
}

/** As for a break, the pass must be as strong. That it was quick is for the caller to see. */
export function makesGoodRecovery({ series: pass }: RunRef, { series: { outline } }: RunRef): boolean {
  return weaknessOf(pass.outline, outline, outline.checks.filter(hasMissed)) === undefined;
}

/** Of each series. A later pass with no time clears nothing. */
function lastTimedPasses({ bound }: ScopedRuns, track: readonly RunRef[]): RunRef[] {
  return concatMap(track.filter(passed), ({ series }) => {
    const end = countBefore(series, bound);
    const key = series.runs.keys.findLast((one, at) => at < end && recoveryOf(one) !== undefined);
    return key === undefined ? [] : [{ series, key }];
  }).sort((a, b) => compareText(b.key, a.key));
}

/** The lower of the two middle values, so that it is a time that some run really took. */
function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}
