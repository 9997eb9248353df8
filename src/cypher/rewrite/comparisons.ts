import { ChaosGraphError } from "../../base/errors.ts";
import { INTEGER, isNumber, itemOf, NUMBERS, type Type, typeInWords } from "../types.ts";
import { requireType, viaVariable } from "./code.ts";
import { isInstant, lengthOfDuration } from "./instants.ts";
import type { RewriteContext, Value } from "./scope.ts";
import { inOneUnit, meetAsTimes } from "./units.ts";

export function equal(one: Value, other: Value, context: RewriteContext): string {
  const isDay = ({ type, constant }: Value): boolean =>
    type.is === "date" || /^\d{4}-\d\d-\d\d$/.test(String(constant));
  if (meetAsTimes(one, other) && isDay(one) !== isDay(other)) {
    throw new ChaosGraphError(
      "A time equals a day only at midnight. Compare days, as in date(r.ts) = date('2026-07-01').",
    );
  }
  const [a, b] = inOneUnit(one, other, context);
  if (!comparable(a.type, b.type)) return "null";
  // One node can be an integer in one place and a map in another, and then it differs from itself.
  if (a.type.is === "node" || a.type.is === "relationship") {
    const [left, right] = [a, b].map((side) => viaVariable(side, (entity) => `id(${entity})`, context));
    return `(${left} = ${right})`;
  }
  if (a.type.is === "map" || a.type.is === "path") {
    throw new ChaosGraphError(`Compare a ${a.type.is} by its parts, as in a.key = b.key or nodes(p) = nodes(q).`);
  }
  if (a.type.is !== "list") return `(${a.code} = ${b.code})`;
  // Item by item, because the engine takes two nulls in lists for equal.
  const at = context.fresh(INTEGER).code;
  const item = ({ code, type }: Value): Value => ({ code: `${code}[${at}]`, type: itemOf(type) });
  const items = `[${at} IN range(0, size(${a.code}) - 1) | ${equal(item(a), item(b), context)}]`;
  return `((size(${a.code}) = size(${b.code})) AND (NOT (false IN ${items})))`;
}

export function ordered(operator: string, one: Value, other: Value, context: RewriteContext): string {
  const [a, b] =
    one.type.is === "duration" && other.type.is === "duration"
      ? [lengthOfDuration(one, context), lengthOfDuration(other, context)]
      : inOneUnit(one, other, context);
  if (!comparable(a.type, b.type)) return "null";
  requireType(a, [...NUMBERS, "string", "date", "datetime"], operator, "Compare ids, numbers or times.");
  return `(${a.code} ${operator} ${b.code})`;
}

export function contained(item: Value, list: Value, context: RewriteContext): string {
  const member = context.fresh(itemOf(requireType(list, ["list"], "IN").type));
  const test = equal(item, member, context);
  // The engine's own IN is quicker, but it misses nodes, knows no units, and is null for a null in an empty list.
  const isPlain =
    (item.type.is === "string" || isNumber(item.type)) && !isInstant(item.type) && !isInstant(member.type);
  if (!isPlain) return `(true IN [${member.code} IN ${list.code} | ${test}])`;
  const within = `(${item.code} IN ${list.code})`;
  return `(CASE WHEN ${item.code} IS NOT NULL THEN ${within} WHEN size(${list.code}) = 0 THEN false END)`;
}

/** False when either is always null. Unlike types are refused: the engine would read '1' as 1. */
function comparable(a: Type, b: Type): boolean {
  if (a.is === "null" || b.is === "null") return false;
  if ((a.is === b.is && a.is !== "mixed") || (isNumber(a) && isNumber(b))) return true;
  const has = (is: Type["is"]): boolean => a.is === is || b.is === is;
  let cure = "Convert one side with toString(), toInteger() or toFloat().";
  if (has("node") || has("relationship")) cure = "Compare a property, as in n.id = 'svc:db'.";
  else if (has("date") || has("datetime")) cure = "Make a number a time with datetime({epochMillis: n}).";
  else if (has("list")) cure = "Look in a list with x IN list.";
  throw new ChaosGraphError(`Cannot compare ${typeInWords(a)} with ${typeInWords(b)}. ${cure}`);
}
