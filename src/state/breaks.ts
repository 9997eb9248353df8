import { derived } from "../base/cache.ts";
import { indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { Injection } from "../model/outline.ts";
import { type FaultSize, isSmaller } from "../model/size.ts";
import { trackKey } from "../view/place.ts";
import type { RunRef } from "../view/series.ts";
import { LargestFaults, type RunOfItem } from "./largest-faults.ts";
import { judgedFaults, type Shortfall, shortfallOf } from "./repeats.ts";
import { broke, isConclusive, type ScopedRuns } from "./scope.ts";

// When a break is over. It takes a later pass of the same experiment, in the same place, that repeats its faults.

/** Between which sizes of a fault something gives way. */
export interface SizeLimits {
  readonly heldAt?: FaultSize;
  readonly brokeAt?: FaultSize;
}

/** The breaks among the conclusive runs of one track, given newest first, that no later pass has cleared. */
export function openBreaks(track: readonly RunRef[]): RunRef[] {
  return unclearedFailures(track, (run) => [run], broke, clearsBreak);
}

export function unclearedFailures<Item>(
  newestFirst: readonly Item[],
  runOf: RunOfItem<Item>,
  isBreak: (item: Item) => boolean,
  clears: (later: Item, broken: Item) => boolean,
): Item[] {
  if (!newestFirst.some(isBreak)) return [];
  const later = new LargestFaults(runOf);
  return newestFirst.filter((item) => {
    if (isBreak(item)) return !later.some((one) => clears(one, item));
    later.add(item);
    return false;
  });
}

/** For two runs of one experiment in one place, of which `pass` is the later. */
export function clearsBreak(pass: RunRef, broken: RunRef): boolean {
  return !shortfallOfRun(pass, broken);
}

/**
 * Of runs given newest first, those that state rests on: for each experiment in each place, its newest open break, or
 * else its last pass. Newest first.
 */
export function decidingRuns(runs: readonly RunRef[]): RunRef[] {
  const tracks = indexBy(runs.filter(isConclusive), ({ series }) => [trackKey(series.outline)]);
  return [...tracks.values()]
    .flatMap((track) => openBreaks(track)[0] ?? track.slice(0, 1))
    .sort((a, b) => compareText(b.key, a.key));
}

/** How large the fault of an open break was, and the largest that its experiment has passed with in that place. */
export function sizeLimitsOf(scoped: ScopedRuns, broken: RunRef): SizeLimits {
  const { outline } = broken.series;
  const runs = runsOfTrack(scoped, broken);
  const breaks = runs.filter(broke);
  let limits: SizeLimits = { brokeAt: judgedFaults(outline).find(({ size }) => size)?.size };
  for (const pass of runs.filter(({ series }) => series.outline.verdict === "passed")) {
    const shortfall = shortfallOfRun(pass, broken);
    if (!shortfall?.heldAt || scoped.isStale(pass) || isSmaller(shortfall.heldAt, limits.heldAt)) continue;
    if (breaks.some((later) => later.key > pass.key && clearsBreak(pass, later))) continue;
    limits = { heldAt: shortfall.heldAt, brokeAt: shortfall.fault.size };
  }
  return limits;
}

/** The fault of an open break that the last pass since then left out. */
export function faultNotRepeated(scoped: ScopedRuns, broken: RunRef): Injection | undefined {
  const pass = runsOfTrack(scoped, broken).find(({ series }) => series.outline.verdict === "passed");
  const shortfall = pass && pass.key > broken.key ? shortfallOfRun(pass, broken) : undefined;
  return shortfall?.heldAt ? undefined : shortfall?.fault;
}

/** The newest run of each series of one run's experiment and place, newest first. */
export function runsOfTrack(scoped: ScopedRuns, { series }: RunRef): readonly RunRef[] {
  return runsByTrack(scoped).get(trackKey(series.outline)) ?? [];
}

const runsByTrack = derived((scoped: ScopedRuns) => indexBy(scoped.latest, ({ series }) => [trackKey(series.outline)]));

function shortfallOfRun(pass: RunRef, broken: RunRef): Shortfall | undefined {
  return shortfallOf(judgedFaults(pass.series.outline), broken.series.outline);
}
