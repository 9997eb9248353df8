import TinyQueue from "tinyqueue";
import { slice } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { formatTime } from "../base/time.ts";
import type { Outline } from "../model/outline.ts";
import { type RunKey, runIdOf, startOf } from "../model/run-key.ts";
import type { RunKeys } from "./run-keys.ts";

/** The runs that share an outline. Questions loop over series, which are few, and never over runs. */
export interface Series {
  readonly outline: Outline;
  readonly runs: RunKeys;
}

export interface RunRef<S extends Series = Series> {
  readonly series: S;
  readonly key: RunKey;
}

export function idOfRun({ key }: RunRef): string {
  return runIdOf(key);
}

export function timeOfRun({ key }: RunRef): string {
  return formatTime(startOf(key));
}

export function countRuns(series: readonly Series[]): number {
  return series.reduce((sum, { runs }) => sum + runs.keys.length, 0);
}

/** How many of a series' runs come before `bound`; all of them, without one. */
export function countBefore({ runs }: Series, bound?: RunKey): number {
  return bound === undefined ? runs.keys.length : runs.countBefore(bound);
}

export function lastBefore(series: Series, bound?: RunKey): RunRef | undefined {
  const key = series.runs.keys[countBefore(series, bound) - 1];
  return key === undefined ? undefined : { series, key };
}

/** The newest run of each series before `bound`, newest first. */
export function latestOfEach(all: readonly Series[], bound?: RunKey): RunRef[] {
  return all
    .map((series) => lastBefore(series, bound))
    .filter((run) => run !== undefined)
    .sort((a, b) => compareText(b.key, a.key));
}

/** The newest run of several series before `bound`. */
export function lastOfAll(all: readonly Series[], bound?: RunKey): RunRef | undefined {
  let last: RunRef | undefined;
  for (const series of all) {
    // A series that ended before the best so far needs no search.
    const run = last && (series.runs.keys.at(-1) ?? "") < last.key ? undefined : lastBefore(series, bound);
    if (run && (!last || run.key > last.key)) last = run;
  }
  return last;
}

export function seriesOf(runs: readonly RunRef[]): Series[] {
  return runs.map(({ series }) => series);
}

/** The oldest run of several series that comes after the run `after`, or their oldest of all. */
export function firstAfter(all: readonly Series[], after = ""): RunRef | undefined {
  let first: RunRef | undefined;
  for (const series of all) {
    const key = series.runs.keys[series.runs.countBefore(`${after}\0`)];
    if (key !== undefined && (!first || key < first.key)) first = { series, key };
  }
  return first;
}

/** The oldest run of each series that comes after the run `after`, oldest first. */
export function firstOfEachAfter(all: readonly Series[], after: RunKey): RunRef[] {
  return all
    .map((series) => firstAfter([series], after))
    .filter((run) => run !== undefined)
    .sort((a, b) => compareText(a.key, b.key));
}

/** The runs of several series, newest first, optionally only those before `bound`. */
export function* newestFirst<S extends Series>(all: readonly S[], bound?: RunKey): Generator<RunRef<S>> {
  const places = all.map((series) => ({ series, index: countBefore(series, bound) - 1 }));
  const keyAt = ({ series, index }: (typeof places)[number]): RunKey => series.runs.keys[index] ?? "";
  const heap = new TinyQueue(
    places.filter(({ index }) => index >= 0),
    (a, b) => compareText(keyAt(b), keyAt(a)),
  );
  for (let top = heap.pop(); top; top = heap.pop()) {
    yield { series: top.series, key: keyAt(top) };
    if (top.index > 0) heap.push({ series: top.series, index: top.index - 1 });
  }
}

/** The newest `most` runs before `bound`, given the newest of each series, newest first. Only so many series can hold them. */
export function newestRuns(latest: readonly RunRef[], most: number, bound?: RunKey): RunRef[] {
  return slice(newestFirst(seriesOf(latest.slice(0, most)), bound), 0, most);
}

/** The runs of several series that come after `after`, oldest first. */
export function* oldestFirst(all: readonly Series[], after: RunKey): Generator<RunRef> {
  for (let run = firstAfter(all, after); run; run = firstAfter(all, run.key)) yield run;
}
