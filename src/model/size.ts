import { parseDuration } from "../base/duration.ts";

export const SIZE_UNITS = ["latency_ms", "percent", "count", "duration_s"] as const;

/** How hard a fault hit, in the same units whichever tool applied it. A measure that is absent is not known. */
export type FaultSize = { readonly [Unit in (typeof SIZE_UNITS)[number]]?: number };

/** Whether `size` is known to fall short of `other` in any measure: 3,000 ms for 5 s is smaller than 2,000 ms for 60 s. */
export function isSmaller(size: FaultSize | undefined, other: FaultSize | undefined): boolean {
  const someOfAll = other?.percent === 100 && size?.percent === undefined && size?.count !== undefined;
  return someOfAll || SIZE_UNITS.some((unit) => (size?.[unit] ?? Infinity) < (other?.[unit] ?? -Infinity));
}

/** Whether `size` is known to reach `other` in every measure that `other` states. 100% is all, and so reaches any count. */
export function isAtLeast(size: FaultSize | undefined, other: FaultSize | undefined): boolean {
  return SIZE_UNITS.every(
    (unit) =>
      (size?.[unit] ?? -Infinity) >= (other?.[unit] ?? -Infinity) || (unit === "count" && size?.percent === 100),
  );
}

export function isSameSize(size: FaultSize | undefined, other: FaultSize | undefined): boolean {
  return SIZE_UNITS.every((unit) => size?.[unit] === other?.[unit]);
}

/** The number in a setting such as `40`, `"40"` or `"40%"`. */
export function amountOf(value: unknown, factor = 1): number | undefined {
  const isAmount = typeof value !== "object" && /^\s*\d{1,12}(?:\.\d+)? ?%?\s*$/.test(String(value));
  return isAmount ? Number((Number.parseFloat(String(value)) * factor).toPrecision(12)) : undefined;
}

/** The seconds in `300ms` or `2m`. A number without a unit counts in `bare` seconds, or gives nothing without that. */
export function secondsOf(value: unknown, bare?: number): number | undefined {
  const stated = typeof value === "string" ? parseDuration(value.replace(/(?<=\d[mu]?s)ecs?$/, "")) : undefined;
  return stated ?? (bare === undefined ? undefined : amountOf(value, bare));
}

export function millisecondsOf(value: unknown, bare?: number): number | undefined {
  const seconds = secondsOf(value, bare);
  return seconds === undefined ? undefined : Number((seconds * 1000).toPrecision(12));
}
