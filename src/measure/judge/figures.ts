import { concatMap } from "../../base/collections.ts";
import type { CountsOverTime, Stretch } from "../counts.ts";
import { hullOf, type Interval, joined, lengthOf, liesWithin, outside, overlapOf, timeWithin } from "../intervals.ts";
import type { PlannedRun } from "../plan.ts";

export const BASELINE_MS = 600_000;
/** How long after the faults recovery is looked for. */
export const AFTERMATH_MS = 120_000;
/** A request that met the fault is counted when it ends, which may be a little later. */
const IN_FLIGHT_MS = 2000;

export type Sum = Omit<Stretch, "from" | "to">;

/** One view of one service, added up around one run. */
export interface Figures {
  readonly before: Sum;
  /** All the stretches that touch the faults. */
  readonly during: Sum;
  /** The same, less those that touch another run's faults too. */
  readonly alone: Sum;
  /** The stretches of the baseline, of the window and of the quiet time after it, each in order. */
  readonly stretches: Readonly<Record<"before" | "during" | "after", readonly Stretch[]>>;
  /** The requests that met a fault: those of each stretch, times the share of it that the faults filled. */
  readonly met: number;
  /** For how long the faults were in place. */
  readonly faulty_ms: number;
  /** Requests a millisecond in the baseline, at its end (load is often started just before), and after the faults. */
  readonly rate: number;
  readonly lastRate: number;
  readonly rateAfter: number;
  /** It was counted throughout the window. */
  readonly whole: boolean;
  /** Something is known of it from after the window, if only that it was down. */
  readonly closed: boolean;
  readonly restarted: boolean;
  /** All of its processes were down at once, and came back with new counters or not at all. */
  readonly died: boolean;
}

/** The time in which requests bear on some faults: their baseline, themselves and what follows. */
export function reachOf(faults: Interval): Interval {
  return { from: faults.from - BASELINE_MS, to: faults.to + AFTERMATH_MS };
}

export function figuresOf(view: readonly CountsOverTime[], { faults, others }: PlannedRun): Figures {
  const lag = view.reduce((longest, { lag_ms }) => Math.max(longest, lag_ms), IN_FLIGHT_MS);
  const withLag = ({ from, to }: Interval): Interval => ({ from, to: to + lag });
  const window = withLag(hullOf(faults));
  const busy = joined(others.map(withLag));
  const quietBefore = outside({ from: window.from - BASELINE_MS, to: window.from }, busy);
  const quietAfter = outside({ from: window.to, to: window.to + AFTERMATH_MS }, busy);
  const periods = joined(faults.map(withLag));
  const faulty_ms = lengthOf(joined(faults)) * Math.min(...faults.map(({ filled }) => filled));

  const all = concatMap(view, ({ stretches }) => stretches).sort((a, b) => a.to - b.to);
  const within = (quiet: readonly Interval[]): Stretch[] => all.filter((stretch) => liesWithin(stretch, quiet));
  const stretches = {
    before: within(quietBefore),
    during: all.filter((stretch) => overlapOf(stretch, window) > 0),
    after: within(quietAfter),
  };
  const covered = joined(view.flatMap((counts) => counts.covered));
  const countedFor = (some: readonly Interval[]): number =>
    some.reduce((sum, one) => sum + timeWithin(one, covered), 0);
  const rateIn = (some: readonly Interval[]): number => requestsIn(all, some) / (countedFor(some) || Infinity);
  const restarted = view.some(({ restarts = [] }) => restarts.some((restart) => overlapOf(restart, window) > 0));
  const lastCounted = covered.at(-1)?.to ?? 0;
  return {
    before: sumOf(stretches.before),
    during: sumOf(stretches.during),
    alone: sumOf(stretches.during.filter((stretch) => timeWithin(stretch, busy) === 0)),
    stretches,
    met: (requestsIn(stretches.during, periods) * faulty_ms) / (lengthOf(periods) || Infinity),
    faulty_ms,
    rate: rateIn(quietBefore),
    lastRate: rateIn(lastOf(quietBefore, Math.min(Math.max(faulty_ms, 3000), 60_000))),
    rateAfter: rateIn(quietAfter),
    whole: countedFor([window]) >= 0.9 * (window.to - window.from) && lastCounted >= window.to - IN_FLIGHT_MS,
    closed: lastCounted >= window.to || view.some(({ down = [] }) => down.some((time) => time >= window.to)),
    restarted,
    died: restarted && wereAllDown(view, window),
  };
}

/** The last `length` milliseconds of some intervals that are in order. */
function lastOf(intervals: readonly Interval[], length: number): Interval[] {
  let left = length;
  return intervals.toReversed().flatMap(({ from, to }) => {
    const taken = Math.min(left, to - from);
    left -= taken;
    return taken > 0 ? { from: to - taken, to } : [];
  });
}

/** Takes a stretch's requests to have come evenly. */
export function requestsIn(stretches: readonly Stretch[], intervals: readonly Interval[]): number {
  let requests = 0;
  for (const stretch of stretches)
    requests += (stretch.requests * timeWithin(stretch, intervals)) / (stretch.to - stretch.from);
  return requests;
}

export function sumOf(stretches: readonly Sum[]): Sum {
  const sum = { requests: 0, bad: 0, timed: 0, total_ms: 0, rough: 0 };
  for (const stretch of stretches) {
    sum.requests += stretch.requests;
    sum.bad += stretch.bad;
    sum.timed += stretch.timed;
    sum.total_ms += stretch.total_ms;
    sum.rough += stretch.rough;
  }
  return sum;
}

function wereAllDown(view: readonly CountsOverTime[], window: Interval): boolean {
  const up = view.flatMap((counts) => counts.up ?? []);
  const isUpAt = (time: number): boolean => up.some(({ from, to }) => from <= time && time <= to);
  const failedScrapes = view.flatMap(({ down = [] }) => down);
  return failedScrapes.some((time) => time > window.from && time <= window.to && !isUpAt(time));
}

export function badShareOf({ bad, requests }: Pick<Sum, "bad" | "requests">): number {
  return requests > 0 ? bad / requests : 0;
}

/** The share of bad requests in each part of the baseline that has as many requests as the window. Lowest first. */
export function baselineShares({ stretches: { before: stretches }, before, during }: Figures): number[] {
  if (before.bad === 0) return [0];
  const shares: number[] = [];
  const part = { requests: 0, bad: 0 };
  let first = 0;
  for (const { requests, bad } of stretches) {
    part.requests += requests;
    part.bad += bad;
    for (let oldest = stretches[first]; oldest && part.requests >= Math.max(1, during.requests); ) {
      shares.push(badShareOf(part));
      part.requests -= oldest.requests;
      part.bad -= oldest.bad;
      oldest = stretches[++first];
    }
  }
  return shares.length > 0 ? shares.sort((a, b) => a - b) : [badShareOf(before)];
}

/** The standard deviation of the number of requests in so long a time, going by how bursty the baseline was. */
export function trafficNoise({ stretches: { before }, rate }: Figures, length_ms: number): number {
  const slices = joined(before, 1000).flatMap(({ from, to }) =>
    Array.from({ length: Math.floor((to - from) / length_ms) }, (_, at) => ({
      from: from + at * length_ms,
      to: from + (at + 1) * length_ms,
    })),
  );
  const mean = rate * length_ms;
  const squares = slices.reduce((sum, slice) => sum + (requestsIn(before, [slice]) - mean) ** 2, 0);
  return Math.sqrt(Math.max(mean, squares / Math.max(1, slices.length - 1)));
}
