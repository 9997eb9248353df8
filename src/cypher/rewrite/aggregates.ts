import { ChaosGraphError } from "../../base/errors.ts";
import type { Expression, FunctionCall } from "../syntax/tree.ts";
import { epochOf, FLOAT, INTEGER, listOf, NUMBERS, type Type, withEpoch } from "../types.ts";
import { literal, requireType } from "./code.ts";
import type { QueryScope, Value } from "./scope.ts";

export const AGGREGATES = [
  "count",
  "collect",
  "sum",
  "avg",
  "min",
  "max",
  "stdev",
  "stdevp",
  "percentilecont",
  "percentiledisc",
];

export function hasAggregate(part: unknown): boolean {
  if (typeof part !== "object" || part === null) return false;
  const expression = part as Expression;
  if (expression.kind === "call" && AGGREGATES.includes(expression.name)) return true;
  return expression.kind !== "subquery" && Object.values(part).some(hasAggregate);
}

/** The engine is given each aggregate bare, in a `WITH` of its own. What surrounds it is worked out after that. */
export function aggregate({ name, distinct, args }: FunctionCall, scope: QueryScope): Value {
  const { hoist } = scope.grouping;
  if (!hoist) {
    throw new ChaosGraphError(
      `${name}() cannot be used here. Aggregate first, as in WITH e, count(j) AS runs WHERE runs > 1.`,
    );
  }
  if (name === "percentiledisc") throw new ChaosGraphError("percentileDisc() is not supported. Use percentileCont().");
  const [argument, second] = args;
  if (name === "count" && !argument) return hoist(() => ({ code: "count(*)", type: INTEGER }));
  if (!argument || args.length !== (name === "percentilecont" ? 2 : 1)) {
    throw new ChaosGraphError(`${name}() does not take ${args.length} arguments.`);
  }
  const over = (allowed: readonly Type["is"][] | undefined, result: (of: Type) => Type, as = name, more = ""): Value =>
    hoist((rows) => {
      const value = rows.value(argument);
      const { code, type } = allowed ? requireType(value, allowed, `${name}()`) : value;
      return { code: `${as}(${distinct ? "DISTINCT " : ""}${code}${more})`, type: result(type) };
    });
  const float = (): Type => FLOAT;
  const middle = (of: Type): Type => withEpoch(FLOAT, epochOf(of));

  switch (name) {
    case "count":
      return over(undefined, () => INTEGER);
    case "collect":
      return over(undefined, listOf);
    case "min":
    case "max":
      return over([...NUMBERS, "string", "boolean", "date", "datetime"], (type) => type);
    case "sum": {
      const sum = over(NUMBERS, (type) => (type.is === "null" ? INTEGER : withEpoch(type, undefined)));
      return { ...sum, code: `coalesce(${sum.code}, 0)` };
    }
    case "stdev":
      // The standard deviation of one value is 0, where the engine has null.
      return { code: `coalesce(${over(NUMBERS, float).code}, ${over(NUMBERS, float, "stdevp").code})`, type: FLOAT };
    case "percentilecont":
      return over(NUMBERS, middle, "percentileCont", `, ${fraction(second)}`);
    case "avg":
      return over(NUMBERS, middle);
    default:
      return over(NUMBERS, float);
  }
}

/** A percentile's fraction must be a literal: given anything else, the engine answers with the median. */
function fraction(given: Expression | undefined): string {
  const value = given?.kind === "literal" ? given.value : undefined;
  if ((typeof value === "number" || typeof value === "bigint") && value >= 0 && value <= 1) {
    return literal(Number(value)).code;
  }
  throw new ChaosGraphError("A percentile is a number from 0 to 1, such as 0.95, or a parameter that is one.");
}
