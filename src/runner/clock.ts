import { setTimeout as sleep } from "node:timers/promises";

/** Nanoseconds since 1970, which do not jump when an experiment sets the machine's clock. */
export type Clock = () => bigint;

export function startClock(): Clock {
  const origin = BigInt(Date.now()) * 1_000_000n - process.hrtime.bigint();
  return () => origin + process.hrtime.bigint();
}

export function elapsedMs(start: bigint, end: bigint): number {
  return Number((end - start) / 1_000_000n);
}

export function secondsBetween(start: bigint, end: bigint): number {
  return elapsedMs(start, end) / 1000;
}

/** Waits, but no longer than until `signal` aborts. */
export async function pause(seconds: number, signal: AbortSignal): Promise<void> {
  if (seconds > 0) await sleep(Math.ceil(seconds * 1000), undefined, { signal }).catch(() => {});
}
