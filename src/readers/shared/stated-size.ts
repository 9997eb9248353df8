import { parseDuration } from "../../base/duration.ts";
import { type FaultSize, SIZE_UNITS } from "../../model/size.ts";

/** The number in a setting such as `40`, `"40"` or `"40%"`. */
export function amountIn(text: string | undefined): number | undefined {
  const [, amount] = /^\s*(\d{1,12}(?:\.\d{1,12})?) ?%?\s*$/.exec(text ?? "") ?? [];
  return amount === undefined ? undefined : Number(amount);
}

/** A bare number is taken for seconds. */
export function secondsIn(text: string | undefined): number | undefined {
  return amountIn(text) ?? parseDuration(text ?? "");
}

/** The milliseconds in a duration with a unit, such as `300ms` or `2s`. */
export function millisecondsIn(text: string | undefined): number | undefined {
  const seconds = parseDuration(text ?? "");
  return seconds && Number((seconds * 1000).toPrecision(12));
}

/** The measures that are known, always in one order. */
export function statedSize(size: FaultSize): FaultSize | undefined {
  const known = SIZE_UNITS.flatMap((unit) => (size[unit] === undefined ? [] : [[unit, size[unit]]]));
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}

/** A fault with several effects still does something when one of them is zero, so that zero is no size. */
export function effectsOf(latency_ms: number | undefined, percent: number | undefined, hasOthers: boolean): FaultSize {
  const acts = hasOthers || !!latency_ms || !!percent;
  return acts ? { latency_ms: latency_ms || undefined, percent: percent || undefined } : { latency_ms, percent };
}
