import {
  BOOLEAN,
  either,
  FLOAT,
  isNumber,
  listOf,
  NULL,
  NUMBERS,
  STRING,
  type Type,
  withEntitiesErased,
} from "../types.ts";
import { asText, requireType } from "./code.ts";
import { contained, equal, ordered } from "./comparisons.ts";
import type { RewriteContext, Value } from "./scope.ts";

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
      return truth(ordered(operator, a, b));
    case "IN":
      return truth(contained(a, b, context));
    case "STARTS WITH":
    case "ENDS WITH":
    case "CONTAINS":
    case "=~":
      for (const side of [a, b]) requireType(side, ["string"], operator, "Use a property such as n.id, or x IN list.");
      return truth(`(${a.code} ${operator} ${b.code})`);
    default:
      return arithmetic(operator, a, b);
  }
}

function arithmetic(operator: string, a: Value, b: Value): Value {
  const has = (is: Type["is"]): boolean => a.type.is === is || b.type.is === is;
  const code = `(${a.code} ${operator} ${b.code})`;
  if (operator === "+" && has("list")) return concatenation(a, b);
  if (has("null")) return { code: "null", type: NULL };
  if (operator === "+" && has("string")) {
    const [left, right] = [a, b].map((side) => asText(requireType(side, ["string", ...NUMBERS, "boolean"], "+")));
    return { code: `(${left} + ${right})`, type: STRING };
  }
  const isTime = ["date", "datetime", "duration"].includes(a.type.is);
  if (isTime && b.type.is === "duration" && "+-".includes(operator)) return { code, type: a.type };
  if (operator === "-" && a.type.is === "datetime" && b.type.is === "datetime")
    return { code, type: { is: "duration" } };
  for (const side of [a, b])
    requireType(side, NUMBERS, operator, isNumber(side.type) || !isTime ? "" : "Add a duration().");
  if (operator !== "^" && !has("float")) return { code, type: either(a.type, b.type) };
  // A float that is whole may be held as an integer, and would then divide as one.
  return { code: `(toFloat(${a.code}) ${operator} ${b.code})`, type: FLOAT };
}

/** The engine joins two lists only. */
function concatenation(a: Value, b: Value): Value {
  const [left = a, right = b] = [a, b].map(({ code, type }) =>
    type.is === "list"
      ? { code, type }
      : { code: `(CASE WHEN ${code} IS NOT NULL THEN [${code}] END)`, type: listOf(type) },
  );
  return { code: `(${left.code} + ${right.code})`, type: withEntitiesErased(either(left.type, right.type)) };
}
