import { ChaosGraphError, orElse } from "../base/errors.ts";
import { canonicalJson } from "../base/json.ts";
import { matchesInTime } from "../base/pattern.ts";
import { parseDocument } from "../parse/syntax.ts";
import type { Tolerance } from "./experiment.ts";

/** Whether a probe's output is within its tolerance. */
export type ToleranceCheck = (output: string) => boolean;

export function toleranceCheck(tolerance: Tolerance): ToleranceCheck {
  switch (tolerance.type) {
    case "exact":
      // Our parser keeps long integers exact, as it did for the expected value.
      return (output) =>
        canonicalJson(read(output, (text) => parseDocument(text, "JSON"))) === canonicalJson(tolerance.value);
    case "range":
      return (output) => {
        const value = read(output);
        return typeof value === "number" && value >= tolerance.from && value <= tolerance.to;
      };
    case "number":
      return (output) => typeof read(output) === "number";
    case "regex": {
      const pattern = compile(tolerance.pattern);
      return (output) => {
        const value = read(output);
        if (typeof value === "number") return matchesInTime(pattern, output);
        return matchesInTime(pattern, typeof value === "string" ? value : JSON.stringify(value));
      };
    }
  }
}

function read(output: string, decode: (text: string) => unknown = JSON.parse): unknown {
  return orElse(() => decode(output), output);
}

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};
const RUST_SPELLINGS: Readonly<Record<string, string>> = { "\\A": "(?<![^])", "\\z": "(?![^])", "(?P<": "(?<" };

/** Patterns are written for Rust, which spells a few things otherwise. */
function compile(pattern: string): RegExp {
  const [prefix = "", flags] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern
    .slice(prefix.length)
    .replace(
      /\\.|\(\?P<|\[:([a-z]+):\]/g,
      (found, name?: string) => (name ? POSIX_CLASSES[name] : RUST_SPELLINGS[found]) ?? found,
    );
  try {
    return new RegExp(source, flags);
  } catch {
    throw new ChaosGraphError("tolerance.pattern is no regular expression that we can read. Correct it");
  }
}
