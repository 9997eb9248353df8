import { concatMap, indexBy } from "../../base/collections.ts";
import { type Interval, joined } from "../intervals.ts";
import type { Samples, SeriesLabels } from "./samples.ts";

export function targetOf({ job, instance }: SeriesLabels): string {
  return `${job}\0${instance}`;
}

/** One scraped process: when it answered, and when it lost its counters. */
export class ScrapeTarget {
  /** The times of its scrapes that succeeded, in order. */
  readonly times: Float64Array;
  /** Each scrape interval in which a counter went back, and the one after its last scrape if it then went away. */
  readonly restarts: Interval[];
  readonly up: readonly Interval[];
  readonly down: readonly number[];
  /** It first answered during the faults, so all that it had counted by then belongs to them. */
  readonly isNew: boolean;
  readonly interval: number;

  /** `latest` is the time of the newest sample of any target. */
  constructor(counters: readonly Samples[], up: readonly Samples[], faultsBegan: number, latest: number) {
    const timesWhen = (state: number): number[] =>
      concatMap(up, ({ times, values }) => Array.from(times).filter((_, at) => values[at] === state));
    const answered = timesWhen(1);
    this.times = unionOf([Float64Array.from(answered), ...counters.map(({ times }) => times)]);
    this.down = timesWhen(0);
    const gaps = this.times.slice(1).map((time, at) => time - (this.times[at] ?? 0));
    const interval = gaps.sort()[gaps.length >> 1] ?? 60_000;
    this.interval = interval;
    this.up = joined(answered.map((time) => ({ from: time - 0.6 * interval, to: time + 0.6 * interval })));
    this.isNew = (this.times[0] ?? 0) > faultsBegan;

    const resets: Interval[] = [];
    for (const { times, values } of counters)
      for (let at = 1; at < values.length; at++)
        if ((values[at] ?? 0) < (values[at - 1] ?? 0)) resets.push({ from: times[at - 1] ?? 0, to: times[at] ?? 0 });
    const last = this.times.at(-1) ?? 0;
    const isGone = latest - last > 2 * interval || this.down.some((time) => time > last);
    this.restarts = [...shortestOf(resets), ...(isGone ? [{ from: last, to: last + interval }] : [])];
  }

  /**
   * Calls `visit` with each rise of a counter, the index in `times` of the scrape that saw it, and when it began.
   * `rate` and `increase` would not do: a series of errors is born at its first error, and they take that for its start.
   */
  forEachRise(
    { times, values }: Samples,
    visit: (rise: number, scrape: number, from: number, sample: number) => void,
  ): void {
    let scrape = 0;
    for (let at = 0; at < times.length; at++) {
      const [time, value] = [times[at] ?? 0, values[at] ?? 0];
      while ((this.times[scrape] ?? Infinity) < time) scrape++;
      if (at === 0 && scrape === 0 && !this.isNew) continue;
      const lastScrape = this.times[scrape - 1] ?? time - this.interval;
      const [before, earlier] = [times[at - 1] ?? 0, values[at - 1] ?? 0];
      const wasReborn = before < lastScrape && this.restarts.some(({ to }) => before < to && to < time);
      if (at === 0 || wasReborn || value < earlier) visit(value, scrape, lastScrape, -1);
      else visit(value - earlier, scrape, before, at - 1);
    }
  }
}

/** A series that was absent for a while dates a restart less well than one that was there throughout. */
function shortestOf(resets: readonly Interval[]): Interval[] {
  const distinct = [...indexBy(resets, ({ from, to }) => [`${from} ${to}`]).values()].flatMap(([first]) => first ?? []);
  return distinct.filter(
    (one) => !distinct.some((other) => other !== one && other.from >= one.from && other.to <= one.to),
  );
}

/** Most series of a target have the very same times. */
function unionOf(lists: readonly Float64Array[]): Float64Array {
  let union: Float64Array = new Float64Array();
  for (const list of lists) {
    const offset = union.length - list.length;
    if (offset >= 0 && list.every((time, at) => time === union[offset + at])) continue;
    union = union.length === 0 ? list.toSorted() : Float64Array.from(new Set([...union, ...list])).sort();
  }
  return union;
}
