import { compact } from "../../base/collections.ts";
import type { Check, Step } from "../../model/run.ts";

/** In nanoseconds. */
export interface TimeSpan {
  readonly start: bigint;
  readonly end: bigint;
}

/** When a run's steps began. Background steps begin out of turn, so the order of a list does not tell. */
export class StepOrder {
  readonly #starts: readonly bigint[];

  constructor(starts: readonly bigint[]) {
    this.#starts = starts.toSorted((a, b) => (a < b ? -1 : a > b ? 1 : 0));
  }

  /** How many steps had begun by this time. */
  begunBy(time: bigint): number {
    let [low, high] = [0, this.#starts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#starts[middle] ?? 0n) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  rankOf(start: bigint): number {
    return this.begunBy(start - 1n);
  }
}

/** Where among the steps a probe ran. */
export function placeAmong(steps: readonly TimeSpan[], probe: TimeSpan): Pick<Check, "steps_begun" | "concurrent"> {
  const begun = steps.filter(({ start }) => start <= probe.end);
  return { steps_begun: begun.length, concurrent: begun.some(({ end }) => end > probe.start) || undefined };
}

/** A step at `index` of its list, with its rank only if that says more than the index. */
export function withRank(step: Step, index: number, rank: number | undefined): Step {
  const own = rank === index ? undefined : rank;
  return compact(own === step.rank ? step : { ...step, rank: own });
}

/**
 * One check for each probe and phase, however often it was repeated: its first failure, or else its last pass. It bears
 * the time of the last with that result, which says what faults it can speak for.
 */
export function mergeRepeatedChecks(checks: readonly Check[]): Check[] {
  const kept = new Map<string, Check>();
  for (const check of checks) {
    const key = `${check.phase} ${check.steps_begun === undefined} ${check.name} ${JSON.stringify(check.provider)}`;
    const earlier = kept.get(key);
    // A real failure is not hidden by a time that the probe itself could not run.
    const chosen = earlier?.passed === false && !(earlier.broken && !check.passed) ? earlier : check;
    kept.set(key, compact(earlier?.passed === check.passed ? { ...chosen, ...timesOf(earlier, check) } : chosen));
  }
  return [...kept.values()];
}

function timesOf(first: Check, second: Check): Partial<Check> {
  const all = [...(first.steps_begun_earlier ?? []), first.steps_begun, second.steps_begun];
  const [last, ...others] = [...new Set(all.filter((begun) => begun !== undefined))].sort((a, b) => b - a);
  return {
    steps_begun: last,
    steps_begun_earlier: others.length > 0 ? others : undefined,
    concurrent: first.concurrent ?? second.concurrent,
  };
}

/** Of a check that passed, only a short reading such as `200` is worth keeping, to compare a later failure with. */
export function isWorthKeeping(passed: boolean, observed: unknown): boolean {
  return !passed || (typeof observed !== "object" && String(observed).length <= 16);
}
