import { ChaosGraphError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import type { Literal } from "../syntax/tree.ts";
import { BOOLEAN, FLOAT, INTEGER, NULL, STRING, type Type, typeInWords } from "../types.ts";
import type { RewriteContext, Value } from "./scope.ts";

export function literal(value: Literal): Value {
  if (value === null) return { code: "null", type: NULL };
  if (typeof value === "boolean") return { code: String(value), type: BOOLEAN };
  if (typeof value === "string") return { code: quoted(value), type: STRING, constant: value };
  const digits = typeof value === "bigint" ? String(value) : value.toExponential().replace("+", "");
  return {
    code: value < 0 ? `(${digits})` : digits,
    type: typeof value === "bigint" ? INTEGER : FLOAT,
    constant: value,
  };
}

export function quoted(text: string): string {
  // The engine's plan cache may take queries that differ only in their spacing for the same.
  const escaped = text.replace(
    /['\\]|[\s\p{Cc}]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `'${escaped}'`;
}

/** A label, a relation or a key. */
export function backticked(name: string): string {
  if (/^$|[`\\\p{Cc}]/u.test(name)) {
    throw new ChaosGraphError(`The key "${shorten(name, 80)}" cannot be empty, or hold a backtick or a backslash.`);
  }
  return `\`${name}\``;
}

/** `value`, if it is null or of one of the types that `user` takes. The engine would answer null to any other. */
export function requireType(value: Value, allowed: readonly Type["is"][], user: string, cure = ""): Value {
  if (value.type.is === "null" || allowed.includes(value.type.is)) return value;
  const wanted = allowed.filter((is) => !allowed.includes("number") || (is !== "integer" && is !== "float"));
  const convert = value.type.is === "mixed" ? "Convert it with toString() or toFloat()." : "";
  throw new ChaosGraphError(
    `${user} takes ${wanted.map((is) => typeInWords({ is })).join(" or ")}, not ${typeInWords(value.type)}. ${cure || convert}`.trim(),
  );
}

/** Given anything but a variable, the engine's properties and functions of a node may be null. So this makes one. */
export function viaVariable(of: Value, part: (variable: string) => string, context: RewriteContext): string {
  if (/^v\d+$/.test(of.code)) return part(of.code);
  const variable = context.fresh(of.type).code;
  return `head([${variable} IN [${of.code}] | ${part(variable)}])`;
}

/** A number or text as Cypher writes it. The engine leaves the `.0` off a whole float. */
export function asText({ code, type }: Value): string {
  const text = `toString(${code})`;
  if (type.is === "string") return code;
  if (type.is !== "float") return text;
  return `(CASE WHEN ${code} % 1 = 0 THEN ${text} + '.0' ELSE replace(${text}, 'inf', 'Infinity') END)`;
}
