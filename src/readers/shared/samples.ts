/** One reading of a probe that is repeated. */
export interface ProbeSample {
  /** In nanoseconds. */
  readonly at: bigint;
  readonly ok: boolean;
}

/** The seconds from each miss to the next sample, in all. Undefined if no miss was followed by one. */
export function secondsDown(samples: readonly ProbeSample[]): number | undefined {
  const ordered = samples.toSorted((a, b) => Number(a.at - b.at));
  const down = ordered.reduce((sum, { at, ok }, index) => (ok ? sum : sum + (ordered[index + 1]?.at ?? at) - at), 0n);
  return Math.round(Number(down) / 1e6) / 1000 || undefined;
}
