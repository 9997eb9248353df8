import { compact } from "../../base/collections.ts";
import type { Check, Step } from "../../model/run.ts";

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

/** A step at `index` of its list, with its rank only if that says more than the index. */
export function withRank(step: Step, index: number, rank: number | undefined): Step {
  return compact({ ...step, rank: rank === index ? undefined : rank });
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
    const chosen = earlier?.passed === false ? earlier : check;
    const isRepeat = earlier?.passed === check.passed && check.steps_begun !== undefined;
    const steps_begun = isRepeat ? Math.max(earlier.steps_begun ?? 0, check.steps_begun) : chosen.steps_begun;
    kept.set(key, compact({ ...chosen, steps_begun }));
  }
  return [...kept.values()];
}

/** Of a check that passed, only a short reading such as `200` is worth keeping, to compare a later failure with. */
export function isWorthKeeping(passed: boolean, observed: unknown): boolean {
  return !passed || (typeof observed !== "object" && String(observed).length <= 16);
}
