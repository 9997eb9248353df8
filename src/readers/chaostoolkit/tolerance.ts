import { orElse } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { matchesInTime } from "../../base/pattern.ts";

/**
 * Whether an output is within a probe's tolerance, by Chaos Toolkit's rules. Undefined where that takes code which we
 * do not have: another probe, or a JSONPath beyond plain keys.
 */
export function withinTolerance(tolerance: Json | undefined, output: Json | undefined): boolean | undefined {
  if (tolerance === undefined || tolerance === null || output === undefined) return undefined;
  const status = isObject(output) ? output.status : undefined;
  if (typeof tolerance === "number") return (status ?? output) === tolerance;
  if (typeof tolerance !== "object") return output === tolerance;
  if (Array.isArray(tolerance)) {
    const isRange = status === undefined && tolerance.length === 2 && tolerance.every((end) => typeof end === "number");
    return isRange ? isBetween(output, tolerance) : tolerance.includes(status ?? output);
  }
  const { type, target, pattern, range, path, expect } = tolerance as JsonObject;
  const value = isObject(output) && typeof target === "string" ? (output as JsonObject)[target] : output;
  if (type === "range" && Array.isArray(range)) return isBetween(value, range);
  if (type === "regex" && typeof pattern === "string") return matches(pattern, value);
  return type === "jsonpath" && typeof path === "string" ? holdsAt(path, value, expect) : undefined;
}

function isBetween(value: Json | undefined, [low, high]: readonly Json[]): boolean {
  const amount = Number.parseFloat(String(value));
  return amount >= Number(low) && amount <= Number(high);
}

function matches(pattern: string, value: Json | undefined): boolean | undefined {
  // Python prints other values in its own way, and JavaScript would take `\A`, `\Z` or a variable for plain text.
  if ((typeof value !== "string" && typeof value !== "number") || /\\[AZ]|\$\{/.test(pattern)) return undefined;
  // To Python, `$` matches before a last line break too.
  const texts = [String(value), String(value).replace(/\n$/, "")];
  const compiled = orElse(() => new RegExp(pattern), undefined);
  return compiled && texts.some((text) => matchesInTime(compiled, text));
}

function holdsAt(path: string, value: Json | undefined, expected: Json | undefined): boolean | undefined {
  if (!/^\$(?:\.[\w-]+)+$/.test(path) || !isObject(value) || typeof expected === "object") return undefined;
  let found: Json | undefined = value;
  for (const key of path.split(".").slice(1)) found = isObject(found) ? (found as JsonObject)[key] : undefined;
  return expected === undefined ? found !== undefined : found === expected;
}
