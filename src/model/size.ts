export const SIZE_UNITS = ["latency_ms", "percent", "count", "duration_s"] as const;

/** How hard a fault hit, in the same units whichever tool applied it. A measure that is absent is not known. */
export type FaultSize = { readonly [Unit in (typeof SIZE_UNITS)[number]]?: number };

/** Whether `size` is known to fall short of `other` in any measure: 3,000 ms for 5 s is smaller than 2,000 ms for 60 s. */
export function isSmaller(size: FaultSize | undefined, other: FaultSize | undefined): boolean {
  const someOfAll = other?.percent === 100 && size?.percent === undefined && size?.count !== undefined;
  return someOfAll || SIZE_UNITS.some((unit) => (size?.[unit] ?? Infinity) < (other?.[unit] ?? -Infinity));
}

/**
 * Those of `faults` that can be held against one of `size`: a loss of 1% says nothing of a delay. Faults that state the
 * same effects come first, and only without any do those count whose effects are unknown.
 */
export function comparableTo<Fault extends { readonly size?: FaultSize }>(
  size: FaultSize | undefined,
  faults: readonly Fault[],
): readonly Fault[] {
  const effects = effectsIn(size);
  const same = faults.filter((fault) => effects.every((effect) => effectsIn(fault.size).includes(effect)));
  return same.length > 0 ? same : faults.filter((fault) => effectsIn(fault.size).length === 0);
}

/** A share and a count are two ways to say how much is hit. A duration is no effect. */
function effectsIn({ latency_ms, percent, count }: FaultSize = {}): ("delay" | "extent")[] {
  return [
    ...(latency_ms === undefined ? [] : (["delay"] as const)),
    ...((percent ?? count) === undefined ? [] : (["extent"] as const)),
  ];
}
