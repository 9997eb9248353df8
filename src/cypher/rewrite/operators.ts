import {
  BOOLEAN,
  DURATION,
  either,
  FLOAT,
  isNumber,
  listOf,
  NULL,
  NUMBERS,
  STRING,
  type Type,
  withEntitiesErased,
  withEpoch,
} from "../types.ts";
import { asText, requireType } from "./code.ts";
import { contained, equal, ordered } from "./comparisons.ts";
import { asDatetime, isInstant, mayBeInstant, TIME_ADVICE } from "./instants.ts";
import type { RewriteContext, Value } from "./scope.ts";
import { epochAfter, meetAsTimes } from "./units.ts";

export function operation(operator: string, a: Value, b: Value, context: RewriteContext): Value {
  const truth = (code: string): Value => ({ code, type: BOOLEAN });
  switch (operator) {
    case "=":
      return truth(equal(a, b, context));
    case "<>":
      return truth(`(NOT ${equal(a, b, context)})`);
    case "<":
    case "<=":
    case ">":
    case ">=":
      return truth(ordered(operator, a, b, context));
    case "IN":
      return truth(contained(a, b, context));
    case "STARTS WITH":
    case "ENDS WITH":
    case "CONTAINS":
    case "=~":
      for (const side of [a, b]) requireType(side, ["string"], operator, "Use a property such as n.id, or x IN list.");
      return truth(`(${a.code} ${operator} ${b.code})`);
    default:
      return arithmetic(operator, a, b, context);
  }
}

function arithmetic(operator: string, a: Value, b: Value, context: RewriteContext): Value {
  const has = (is: Type["is"]): boolean => a.type.is === is || b.type.is === is;
  if (operator === "+" && has("list")) return concatenation(a, b);
  if (has("null")) return { code: "null", type: NULL };
  const time = timeArithmetic(operator, a, b, context);
  if (time) return time;
  if (operator === "+" && has("string")) {
    const [left, right] = [a, b].map((side) => asText(requireType(side, ["string", ...NUMBERS, "boolean"], "+")));
    return { code: `(${left} + ${right})`, type: STRING };
  }
  const isTime = has("duration") || isInstant(a.type) || isInstant(b.type);
  for (const side of [a, b]) requireType(side, NUMBERS, operator, isTime ? `Add a duration(). ${TIME_ADVICE}` : "");
  const epoch = epochAfter(operator, a, b);
  // Only so that `r.ts / (1000 * 1000)` has a known unit.
  const constant = operator === "*" || operator === "^" ? product(operator, a, b) : undefined;
  if (operator !== "^" && !has("float"))
    return { code: `(${a.code} ${operator} ${b.code})`, type: withEpoch(either(a.type, b.type), epoch), constant };
  // A float that is whole may be held as an integer, and would then divide as one.
  return { code: `(toFloat(${a.code}) ${operator} ${b.code})`, type: withEpoch(FLOAT, epoch), constant };
}

function product(operator: "*" | "^", { constant: a }: Value, { constant: b }: Value): number | undefined {
  if (a === undefined || b === undefined) return undefined;
  return operator === "*" ? Number(a) * Number(b) : Number(a) ** Number(b);
}

/** A time moved by a duration, or the duration between two times. Two numbers are left to be numbers. */
function timeArithmetic(operator: string, a: Value, b: Value, context: RewriteContext): Value | undefined {
  if (operator !== "+" && operator !== "-") return undefined;
  const time = (side: Value): Value => asDatetime(side, operator, context);
  if (b.type.is === "duration" && (a.type.is === "duration" || mayBeInstant(a.type))) {
    const { code, type } = a.type.is === "duration" || a.type.is === "date" ? a : time(a);
    return { code: `(${code} ${operator} ${b.code})`, type };
  }
  if (operator === "+" || !meetAsTimes(a, b) || (isNumber(a.type) && isNumber(b.type))) return undefined;
  return { code: `(${time(a).code} - ${time(b).code})`, type: DURATION };
}

/** The engine joins two lists only, and gives null for anything else. That tells whether a mixed value is a list. */
function concatenation(a: Value, b: Value): Value {
  const [left = a, right = b] = [a, b].map(({ code, type }) => {
    if (type.is === "list") return { code, type };
    const alone = `(CASE WHEN ${code} IS NOT NULL THEN [${code}] END)`;
    return { code: type.is === "mixed" ? `coalesce([] + ${code}, ${alone})` : alone, type: listOf(type) };
  });
  return { code: `(${left.code} + ${right.code})`, type: withEntitiesErased(either(left.type, right.type)) };
}
