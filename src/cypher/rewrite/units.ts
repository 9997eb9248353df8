import { ChaosGraphError } from "../../base/errors.ts";
import { type Epoch, epochOf, isNumber } from "../types.ts";
import { failingIf, UNIT_ADVICE } from "./failures.ts";
import { asDatetime, hasOffset, isInstant, mayBeInstant } from "./instants.ts";
import type { RewriteContext, Value } from "./scope.ts";

// `ts` counts nanoseconds and `timestamp()` milliseconds. Compared as bare numbers, every run would be in the future.

/** As nanoseconds these fall before March 1973, and as seconds, milliseconds or microseconds they are likely dates. */
const OTHER_UNITS = { from: 10n ** 9n, below: 10n ** 17n };

/** Two values in forms that compare rightly. Those that are not both times stay as they are. */
export function inOneUnit(a: Value, b: Value, context: RewriteContext): [Value, Value] {
  if (a.type.is === "string" && b.type.is === "string") {
    if ([a, b].some(({ constant }) => typeof constant === "string" && hasOffset(constant)))
      context.notices.add(
        "Text compares letter by letter, whatever its offset. To compare times, write datetime('…').",
      );
    return [a, b];
  }
  const [left, right] = [epochOf(a.type), epochOf(b.type)];
  if (isNumber(a.type) && isNumber(b.type)) {
    if (!left || !right) return [checkedAgainst(right, a), checkedAgainst(left, b)];
    if (left.tickNs === right.tickNs) return [a, b];
    // In `r.ts + 86400000 > timestamp()`, the day was meant in the other side's unit.
    if ((left.tickNs < right.tickNs ? left : right).computed) throw new ChaosGraphError(UNIT_ADVICE);
  } else if (a.type.is === b.type.is || !meetAsTimes(a, b)) return [a, b];
  return [asDatetime(a, "A comparison", context), asDatetime(b, "A comparison", context)];
}

export function meetAsTimes(a: Value, b: Value): boolean {
  return mayBeInstant(a.type) && mayBeInstant(b.type) && (isInstant(a.type) || isInstant(b.type));
}

/** A number of no known unit, which fails if it is compared with a moment in nanoseconds and cannot be any. */
function checkedAgainst(epoch: Epoch | undefined, number: Value): Value {
  if (epoch?.tickNs !== 1 || epoch.mayBeSpan) return number;
  const { code, constant } = number;
  const { from, below } = OTHER_UNITS;
  if (typeof constant !== "bigint" && typeof constant !== "number")
    return { ...number, code: failingIf(`${code} >= ${from} AND ${code} < ${below}`, "unit", code) };
  if (constant >= from && constant < below) throw new ChaosGraphError(UNIT_ADVICE);
  return number;
}

/** What `a operator b` counts, if it is still a moment: `r.ts / 1000000` is one in milliseconds. */
export function epochAfter(operator: string, a: Value, b: Value): Epoch | undefined {
  const [left, right] = [epochOf(a.type), epochOf(b.type)];
  if (left && right) {
    if (operator === "-" && left.tickNs !== right.tickNs) throw new ChaosGraphError(UNIT_ADVICE);
    return undefined;
  }
  const epoch = left ?? (operator === "+" || operator === "*" ? right : undefined);
  if (!epoch) return undefined;
  const factor = Number((left ? b : a).constant);
  const tickNs = { "+": epoch.tickNs, "-": epoch.tickNs, "*": epoch.tickNs / factor, "/": epoch.tickNs * factor }[
    operator
  ];
  const mayBeSpan = epoch.mayBeSpan || (operator === "-" && !(factor * epoch.tickNs < OTHER_UNITS.below));
  return tickNs !== undefined && Number.isSafeInteger(tickNs) && tickNs > 0
    ? { tickNs, computed: true, mayBeSpan }
    : undefined;
}
