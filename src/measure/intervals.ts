/** In milliseconds since 1970. */
export interface Interval {
  readonly from: number;
  readonly to: number;
}

export function overlapOf(a: Interval, b: Interval): number {
  return Math.max(0, Math.min(a.to, b.to) - Math.max(a.from, b.from));
}

/** How much of `interval` lies within `others`, which must not overlap each other. */
export function timeWithin(interval: Interval, others: readonly Interval[]): number {
  let time = 0;
  for (const other of others) time += overlapOf(interval, other);
  return time;
}

export function liesWithin(interval: Interval, others: readonly Interval[]): boolean {
  for (const { from, to } of others) if (from <= interval.from && interval.to <= to) return true;
  return false;
}

export function lengthOf(intervals: readonly Interval[]): number {
  return intervals.reduce((sum, { from, to }) => sum + to - from, 0);
}

/** The same time as intervals that are in order and apart. Gaps of up to `slack` are closed. */
export function joined(intervals: readonly Interval[], slack = 0): Interval[] {
  const result: { from: number; to: number }[] = [];
  for (const { from, to } of intervals.toSorted((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && from <= last.to + slack) last.to = Math.max(last.to, to);
    else result.push({ from, to });
  }
  return result;
}

/** What is left of `interval` outside of `others`. */
export function outside(interval: Interval, others: readonly Interval[]): Interval[] {
  const left: Interval[] = [];
  let { from } = interval;
  for (const other of joined(others)) {
    left.push({ from, to: Math.min(other.from, interval.to) });
    from = Math.max(from, other.to);
  }
  return [...left, { from, to: interval.to }].filter((part) => part.to > part.from);
}

/** From the first one's start to the last one's end. */
export function hullOf(intervals: readonly Interval[]): Interval {
  return {
    from: intervals.reduce((first, { from }) => Math.min(first, from), Infinity),
    to: intervals.reduce((last, { to }) => Math.max(last, to), -Infinity),
  };
}
