import { decode, ToonDecodeError } from "@toon-format/toon";
import { ChaosGraphError, messageOf } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { wellFormed } from "../base/text.ts";
import { MAX_DEPTH, MAX_FILE_BYTES } from "./limits.ts";
import { decodeText, refuseUnmarkedUtf16 } from "./text.ts";

const CURE = "If the file was cut short or edited, replace it with a whole copy";
const JSON_START = /^\s*(?:\{|\[\s*[{[\]])/;
const TOON_START = /^(?:[\w-]+:(?: |$)|[\w-]*\[\d+[|\t]?\][:{])/;

export type Syntax = "JSON" | "TOON";

export function textOf(bytes: Uint8Array): string {
  if (bytes.length > MAX_FILE_BYTES) {
    throw new ChaosGraphError(`larger than ${MAX_FILE_BYTES / 2 ** 20} MB. Split the file, or cut its outputs short`);
  }
  const text = decodeText(bytes);
  refuseUnmarkedUtf16(text);
  if (!/\S/.test(text)) throw new ChaosGraphError("the file is empty. If its run is still going, wait until it ends");
  return text;
}

export function syntaxOf(text: string): Syntax | undefined {
  if (JSON_START.test(text)) return "JSON";
  const firstLine = /^[^#\s].{0,200}/m.exec(text)?.[0] ?? "";
  return TOON_START.test(firstLine) ? "TOON" : undefined;
}

/** Integers of 16 digits or more, which a double could round, come back as strings. Every string is well formed. */
export function parseDocument(text: string, syntax: Syntax, firstLine = 1): Json {
  return storable(syntax === "JSON" ? parseJson(text, firstLine) : parseToon(text), 0);
}

// A NUL after a long integer makes the decoder keep it as text, in a table, a list or a string alike.
const LONG_INTEGER = /(?<![\w.])\d{16,}(?![\w.])/g;
const MARKED_INTEGER = /(?<=\d{16})\0/g;
const ONLY_MARKED_INTEGER = /^\d{16,}\0$/;
// TOON nests by indentation, and by braces in a table's header.
const TOO_DEEP = new RegExp(
  `^(?: {${2 * MAX_DEPTH + 2}}|[ \\w.-]{0,500}\\[\\d+\\](?:\\{[^{\\n:]*){${MAX_DEPTH}})`,
  "m",
);

function parseToon(text: string): unknown {
  const tooDeep = TOO_DEEP.exec(text);
  if (tooDeep) throw nestedTooDeeply(`line ${lineAt(text, tooDeep.index)}`);
  // Blank lines become comments: people put them inside lists, where the decoder allows none.
  const prepared = withoutLongValues(text)
    .replace(LONG_INTEGER, "$&\0")
    .replace(/\n[ \t]*(?=\n)/g, "\n#");
  try {
    return decode(prepared);
  } catch (error) {
    const line = error instanceof ToonDecodeError ? error.line : undefined;
    // The decoder quotes the file, which may hold secrets.
    const problem = messageOf(error).replace(/^Line \d+: |:? ?".*/gs, "");
    throw new ChaosGraphError(`line ${line ?? 1}: not valid TOON (${problem}). ${CURE}`);
  }
}

const MAX_LINE_LENGTH = 1_000_000;
const LONG_VALUE_LENGTH = 16_384;

/** A step's output can be megabytes long, and the decoder needs some 60 bytes of memory for each character. */
function withoutLongValues(text: string): string {
  if (text.length <= MAX_LINE_LENGTH) return text;
  return text.replace(/[^\n]+/g, (line, start: number) => {
    const cut = line.length > LONG_VALUE_LENGTH ? cutQuotedValues(line) : line;
    if (cut.length <= MAX_LINE_LENGTH) return cut;
    const place = `line ${lineAt(text, start)}`;
    throw new ChaosGraphError(`${place}: longer than ${MAX_LINE_LENGTH} characters. Shorten or quote its value`);
  });
}

function cutQuotedValues(line: string): string {
  let kept = "";
  let copied = 0;
  for (let start = line.indexOf('"'); start >= 0; ) {
    const end = endOfString(line, start);
    if (end - start > LONG_VALUE_LENGTH) {
      // Ends between escapes, never inside one.
      const head = /^"(?:[^\\]|\\u\w{4}|\\[^u])*/.exec(line.slice(start, start + LONG_VALUE_LENGTH))?.[0];
      kept += `${line.slice(copied, start)}${head}…`;
      copied = end - 1;
    }
    start = line.indexOf('"', end);
  }
  return kept + line.slice(copied);
}

function parseJson(text: string, firstLine: number): unknown {
  const prepared = standardJson(text, firstLine);
  try {
    return JSON.parse(prepared);
  } catch (error) {
    const position = errorPosition(prepared, messageOf(error));
    const problem = position >= prepared.trimEnd().length ? "the JSON ends too early" : "not valid JSON";
    throw new ChaosGraphError(`line ${lineAt(prepared, position) + firstLine - 1}: ${problem}. ${CURE}`);
  }
}

/** V8 gives either a position, or the ten characters on each side of it. */
function errorPosition(text: string, message: string): number {
  const excerpt = /^Unexpected token .*?, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message);
  if (excerpt) return text.indexOf(excerpt[2] ?? "") + (excerpt[1] ? 10 : 0);
  return Number(/at position (\d+)/.exec(message)?.[1] ?? text.length);
}

/**
 * Quotes long integers and Python's bare NaN and Infinity, and checks the depth, without moving any line.
 * lossless-json took 1.2 times as long as all of parseDocument on real journals, and would still need this pass,
 * since it refuses NaN and has no limit on depth.
 */
function standardJson(text: string, firstLine: number): string {
  const token = /["[\]{}]|NaN|-?Infinity|(?<![\w.+-])-?\d{16,}(?![\w.])/g;
  let result = "";
  let copied = 0;
  let depth = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [found] = match;
    if (found === '"') {
      token.lastIndex = endOfString(text, match.index);
    } else if (found === "[" || found === "{") {
      if (++depth > MAX_DEPTH) throw nestedTooDeeply(`line ${lineAt(text, match.index) + firstLine - 1}`);
    } else if (found === "]" || found === "}") {
      depth--;
    } else {
      result += `${text.slice(copied, match.index)}"${found}"`;
      copied = token.lastIndex;
    }
  }
  return result + text.slice(copied);
}

/** Where the object or list that opens at or after `start` closes, or else the end of the text. */
export function endOfJson(text: string, start: number): number {
  const token = /["[\]{}]/g;
  token.lastIndex = start;
  let depth = 0;
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index);
    else if (match[0] === "[" || match[0] === "{") depth++;
    else if (--depth <= 0) return token.lastIndex;
  }
  return text.length;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

const UNSTORABLE = /[\0\ud800-\udfff]/;

function storableText(text: string): string {
  if (!UNSTORABLE.test(text)) return text;
  // A journal has dozens of times, and nothing else that needs mending.
  return ONLY_MARKED_INTEGER.test(text) ? text.slice(0, -1) : wellFormed(text.replace(MARKED_INTEGER, ""));
}

/** Removes what a database refuses, and `__proto__` keys. Works in place, since a copy costs as much as decoding. */
function storable(value: unknown, depth: number): Json {
  if (typeof value === "string") return storableText(value);
  if (typeof value !== "object" || value === null) return value as Json;
  if (depth > MAX_DEPTH) throw nestedTooDeeply("the document");
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) value[index] = storable(value[index], depth + 1);
    return value;
  }
  const record = value as Record<string, Json>;
  for (const key of Object.keys(record)) {
    const given = record[key];
    const [name, item] = [storableText(key), storable(given, depth + 1)];
    if (name !== key || key === "__proto__") delete record[key];
    if (name !== "__proto__" && (name !== key || item !== given)) record[name] = item;
  }
  return record;
}

function nestedTooDeeply(place: string): ChaosGraphError {
  return new ChaosGraphError(`${place}: nested more than ${MAX_DEPTH} levels deep. Remove the value that is so nested`);
}

function lineAt(text: string, position: number): number {
  return lineCounter(text)(position);
}

/** Gives the line of each position, which must come in order, passing over the text only once. */
export function lineCounter(text: string): (position: number) => number {
  let [line, end] = [1, text.indexOf("\n")];
  return (position) => {
    for (; end >= 0 && end < position; end = text.indexOf("\n", end + 1)) line++;
    return line;
  };
}
