/**
 * A run's start and id as one string: nanoseconds padded to a fixed width, then the id. Keys sort by time, then id,
 * so a history is a sorted array of strings with no object per run and no rounding.
 */
export type RunKey = string;

export const TIME_DIGITS = 19;
const LATEST = 10n ** BigInt(TIME_DIGITS) - 1n;

/** With an empty id, this is a bound: below every run that started at `ns`, above every earlier one. */
export function runKey(ns: bigint, runId = ""): RunKey {
  return String(ns < 0n ? 0n : ns > LATEST ? LATEST : ns).padStart(TIME_DIGITS, "0") + runId;
}

export function runIdOf(key: RunKey): string {
  return key.slice(TIME_DIGITS);
}

export function startOf(key: RunKey): bigint {
  return BigInt(key.slice(0, TIME_DIGITS));
}

/** Joins keys on their way out of the store: one long string crosses far quicker than many short ones. */
export const KEY_SEPARATOR = "\u001e";
