import { ChaosGraphError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { formatTime, NS_PER_SECOND, parseTime } from "../../base/time.ts";
import type { FunctionCall } from "../syntax/tree.ts";
import { quoted, requireType } from "./code.ts";
import { failingIf } from "./failures.ts";
import type { QueryScope, Value } from "./scope.ts";

export const TIME_FUNCTIONS = ["datetime", "date", "duration"];

const KEYS = {
  datetime: ["epochMillis", "epochSeconds", "year", "month", "day", "hour", "minute", "second"],
  date: ["year", "month", "day"],
  duration: ["years", "months", "weeks", "days", "hours", "minutes", "seconds"],
};
const ISO_DURATION = /^P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+S)?)?$/;

/** The engine answers null to a time that it cannot read, and passes over keys that it does not know. */
export function timeCall({ name, args }: FunctionCall, scope: QueryScope): Value {
  const is = name === "date" || name === "duration" ? name : "datetime";
  const made = (code: string): Value => ({ code, type: { is } });
  const [given, extra] = args;
  if (extra || (!given && is === "duration")) throw new ChaosGraphError(`${name}() takes one argument.`);
  if (!given) return made(`${name}()`);

  const value = scope.value(given);
  if (value.type.is === is) return value;
  if (value.type.is === "map") {
    for (const [key, type] of value.type.fields) {
      if (!KEYS[is].includes(key)) throw new ChaosGraphError(`The keys of ${name}() are: ${KEYS[is].join(", ")}.`);
      requireType({ code: key, type }, ["integer"], key);
    }
    return made(`${name}(${value.code})`);
  }
  const text = given.kind === "literal" && typeof given.value === "string" ? given.value : undefined;
  if (is === "duration") {
    if (text !== undefined && ISO_DURATION.test(text)) return made(`duration(${value.code})`);
    throw new ChaosGraphError("Write a duration as in duration('P30D') or duration({days: 30}).");
  }
  requireType(
    value,
    ["string", "map", "date", "datetime"],
    `${name}()`,
    "Write datetime({epochMillis: r.ts / 1000000}).",
  );
  const instant = text === undefined ? computed(value) : `datetime(${quoted(exactly(text))})`;
  if (is === "datetime") return made(instant);
  return made(
    text !== undefined && /^\d{4}-\d\d-\d\d/.test(text) ? `date(${quoted(text.slice(0, 10))})` : `date(${instant})`,
  );
}

function computed({ code }: Value): string {
  const instant = `datetime(toString(${code}))`;
  return failingIf(`${code} IS NOT NULL AND ${instant} IS NULL`, "time", instant);
}

function exactly(text: string): string {
  const ns = parseTime(text);
  if (ns === undefined || ns < 0n) {
    throw new ChaosGraphError(`"${shorten(text, 80)}" is not a time since 1970. Write it as 2026-07-04T09:30:00Z.`);
  }
  return formatTime(ns).replace("Z", `.${String(ns % NS_PER_SECOND).padStart(9, "0")}Z`);
}
