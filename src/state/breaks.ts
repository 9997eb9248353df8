import { derived } from "../base/cache.ts";
import { indexBy } from "../base/collections.ts";
import { type Injection, judgedFaults } from "../model/outline.ts";
import { type RunKey, TIME_DIGITS } from "../model/run-key.ts";
import { type FaultSize, isSmaller } from "../model/size.ts";
import { trackKey } from "../view/place.ts";
import {
  firstAfter,
  firstOfEachAfter,
  lastOfAll,
  latestOfEach,
  type RunRef,
  type Series,
  seriesOf,
} from "../view/series.ts";
import { LargestFaults } from "./largest-faults.ts";
import { broke, isConclusive, passed, type ScopedRuns } from "./scope.ts";
import { isAsHard, type Weakness, weaknessOf } from "./strength.ts";

// A *track* is the runs of one experiment in one place, and a *failure* is one of them that broke.

/** A time in which a track had some failure that no pass had cleared. Every state, finding and date is read from these. */
export interface Break {
  readonly opened: RunRef;
  /** Those that were uncleared at its last failure, or still are: the newest of each outline, newest first. */
  readonly failures: readonly [RunRef, ...RunRef[]];
  /** The pass that ended it. */
  readonly cleared?: RunRef;
}

/** Only a later pass that is known to be as strong clears a failure. */
export function clears(pass: RunRef, failure: RunRef): boolean {
  return isLater(pass, failure) && wouldClear(pass.series, failure);
}

/** Of two runs that started together, neither is. Where a tool records no time, its own order is all that there is. */
function isLater(run: RunRef, other: RunRef): boolean {
  return run.series.outline.undated
    ? run.key > other.key
    : run.key.slice(0, TIME_DIGITS) > other.key.slice(0, TIME_DIGITS);
}

function wouldClear({ outline }: Series, failure: RunRef): boolean {
  return outline.verdict === "passed" && weaknessOf(outline, failure.series.outline) === undefined;
}

/**
 * Of one track's runs, given newest first, the bad ones that no later pass makes good. It serves failures, and also
 * checks that missed and recoveries that were slow.
 */
export function uncleared(
  newestFirst: readonly RunRef[],
  isBad: (run: RunRef) => boolean = broke,
  makesGood: (pass: RunRef, bad: RunRef) => boolean = clears,
): RunRef[] {
  const relevant = newestFirst.slice(0, newestFirst.findLastIndex(isBad) + 1);
  const later = new LargestFaults();
  const passes = relevant.filter((run) => passed(run) && !isBad(run)).reverse();
  return relevant.filter(isBad).filter((bad) => {
    for (let pass = passes.at(-1); pass && isLater(pass, bad); pass = passes.at(-1)) {
      later.add(pass);
      passes.pop();
    }
    return !later.some((pass) => makesGood(pass, bad));
  });
}

/** The breaks of a track, newest first, as its runs before `bound` show them. */
export function* breaksOf(track: readonly Series[], bound?: RunKey): Generator<Break> {
  const latest = latestOfEach(track, bound);
  const [first, ...others] = uncleared(latest);
  let end = bound;
  if (first) {
    const opened = firstFailureOf(track, others.at(-1) ?? first);
    yield { opened, failures: [first, ...others] };
    end = opened.key;
  }
  for (let last = lastFailure(track, end); last; last = lastFailure(track, end)) {
    const failures = [
      last,
      ...uncleared(latestOfEach(track, last.key)).filter(({ series }) => series !== last.series),
    ] as const;
    const opened = firstFailureOf(track, failures.at(-1) ?? last);
    yield { opened, failures, cleared: clearingOf(track, failures) };
    end = opened.key;
  }
}

function lastFailure(track: readonly Series[], bound: RunKey | undefined): RunRef | undefined {
  return lastOfAll(
    track.filter(({ outline }) => outline.verdict === "broke"),
    bound,
  );
}

/** The run that opened the break to which a failure belongs. Each turn steps back over all of one outline's failures. */
export function firstFailureOf(track: readonly Series[], failure: RunRef): RunRef {
  let opened = failure;
  for (let oldest: RunRef | undefined = failure; oldest; oldest = uncleared(latestOfEach(track, opened.key)).at(-1)) {
    const known = oldest;
    const lastClearing = latestOfEach(track, known.key).find(({ series }) => wouldClear(series, known));
    opened = firstAfter([known.series], lastClearing?.key) ?? known;
  }
  return opened;
}

/** The pass that cleared the last of some failures, which are given newest first. */
function clearingOf(track: readonly Series[], failures: Break["failures"]): RunRef | undefined {
  const passes = LargestFaults.of(failures).map((failure) =>
    firstOfEachAfter(track, failures[0].key).find(({ series }) => wouldClear(series, failure)),
  );
  return passes.reduce<RunRef | undefined>(
    (last, pass) => (!pass || (last && last.key > pass.key) ? last : pass),
    undefined,
  );
}

/** The newest run of each series of one run's track, newest first. */
export function runsOfTrack(scoped: ScopedRuns, { series }: RunRef): readonly RunRef[] {
  return runsByTrack(scoped).get(trackKey(series.outline)) ?? [];
}

const runsByTrack = derived((scoped: ScopedRuns) => indexBy(scoped.latest, ({ series }) => [trackKey(series.outline)]));

/** The newest `most` breaks of a run's track, whether they are open or over. */
export function newestBreaksOf(scoped: ScopedRuns, run: RunRef, most: number): Break[] {
  const runs = runsOfTrack(scoped, run);
  if (!runs.some(broke)) return [];
  const known = breaksByTrack(scoped);
  const breaks = known.get(runs) ?? { found: [], earlier: breaksOf(seriesOf(runs), scoped.bound) };
  known.set(runs, breaks);
  while (breaks.found.length < most) {
    const next = breaks.earlier.next();
    if (next.done) break;
    breaks.found.push(next.value);
  }
  return breaks.found.slice(0, most);
}

export function lastBreakOf(scoped: ScopedRuns, run: RunRef): Break | undefined {
  return newestBreaksOf(scoped, run, 1)[0];
}

/** A long history has hundreds, so each is worked out only once a question reaches back to it. */
const breaksByTrack = derived(
  (_: ScopedRuns) => new Map<readonly RunRef[], { found: Break[]; earlier: Generator<Break> }>(),
);

/** For a run among the scope's latest. */
export function isOpenFailure(scoped: ScopedRuns, run: RunRef): boolean {
  return broke(run) && openFailureKeys(scoped).has(run.key);
}

/** The failures of all open breaks, but for those of retired experiments. Newest first. */
export const openFailures = derived((scoped: ScopedRuns): readonly RunRef[] =>
  scoped.counted.filter((run) => isOpenFailure(scoped, run)),
);

const openFailureKeys = derived(
  (scoped: ScopedRuns) =>
    new Set([...runsByTrack(scoped).values()].flatMap((runs) => uncleared(runs).map(({ key }) => key))),
);

/** Of runs given newest first, those that state rests on: each track's open failures, or else its last pass. */
export function decidingRuns(scoped: ScopedRuns, runs: readonly RunRef[]): RunRef[] {
  const tracks = indexBy(runs.filter(isConclusive), ({ series }) => [trackKey(series.outline)]);
  const deciding = new Set(
    [...tracks.values()].flatMap((track) => {
      const open = track.filter((run) => isOpenFailure(scoped, run));
      return open.length > 0 ? open : (track.find(passed) ?? []);
    }),
  );
  return runs.filter((run) => deciding.has(run));
}

/** Why the last pass since an open failure did not clear it. */
export function whatWasWeaker(scoped: ScopedRuns, failure: RunRef): Weakness | undefined {
  const pass = runsOfTrack(scoped, failure).find(passed);
  return pass && pass.key > failure.key ? weaknessOf(pass.series.outline, failure.series.outline) : undefined;
}

/** Between which sizes of a fault something gives way. */
export interface SizeLimits {
  readonly heldAt?: FaultSize;
  readonly brokeAt?: FaultSize;
}

/** How large the fault of an open failure was, and the largest below it that its track has lately passed with. */
export function sizeLimitsOf(scoped: ScopedRuns, failure: RunRef): SizeLimits {
  const { outline } = failure.series;
  const faults = judgedFaults(outline);
  let limits: SizeLimits = { brokeAt: faults.find(({ size }) => size)?.size };
  const isBelow = ({ size }: Injection): boolean => faults.some((fault) => isSmaller(size, fault.size));
  const runs = runsOfTrack(scoped, failure);
  for (const pass of runs) {
    if (!passed(pass) || !pass.series.outline.injections.some(isBelow) || scoped.isStale(pass)) continue;
    const weakness = weaknessOf(pass.series.outline, outline, []);
    if (weakness?.kind !== "smaller" || isSmaller(weakness.size, limits.heldAt)) continue;
    // A failure at no larger a size has come since, so that pass no longer shows what holds.
    if (
      runs.some((later) => broke(later) && later.key > pass.key && isAsHard(pass.series.outline, later.series.outline))
    )
      continue;
    limits = { heldAt: weakness.size, brokeAt: weakness.fault.size };
  }
  return limits;
}
