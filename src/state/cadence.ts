import { NS_PER_DAY } from "../base/time.ts";
import { startOf } from "../model/run-key.ts";
import { newestRuns, type RunRef } from "../view/series.ts";
import type { ScopedRuns } from "./scope.ts";

const FEWEST_RUNS = 4;
const INTERVALS = 10;
const MISSED = 3n;

export interface Stop {
  /** When it had missed its third run. */
  readonly at: bigint;
  /** Its usual interval, in nanoseconds. */
  readonly interval: bigint;
  readonly lastRun: RunRef;
}

/** Whether one experiment in one place ran regularly, and by `now` has missed three of its usual intervals. */
export function stopOf(scoped: ScopedRuns, track: readonly RunRef[], now: bigint): Stop | undefined {
  const dated = track.filter(({ series }) => !series.outline.undated);
  const [lastRun] = dated;
  if (!lastRun) return undefined;
  const times = newestRuns(dated, INTERVALS + 1, scoped.bound).map(({ key }) => startOf(key));
  if (times.length < FEWEST_RUNS) return undefined;
  const gaps = times.slice(1).map((time, at) => (times[at] ?? time) - time);
  gaps.sort((a, b) => Number(a - b));
  const median = ((gaps[(gaps.length - 1) >> 1] ?? 0n) + (gaps[gaps.length >> 1] ?? 0n)) / 2n;
  const interval = median > NS_PER_DAY ? median : NS_PER_DAY;
  const at = startOf(lastRun.key) + MISSED * interval;
  return at <= (scoped.scope.asOf ?? now) ? { at, interval, lastRun } : undefined;
}
