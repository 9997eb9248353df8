import { ChaosGraphError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { attempt, MAX_REFUSALS, type Reading } from "../readers/reader.ts";
import { Field } from "./field.ts";
import { endOfJson, lineCounter, parseDocument, syntaxOf } from "./syntax.ts";
import { parseYaml } from "./yaml.ts";

// TOON looks like YAML, so YAML is known by a key that only kubectl and the AWS CLI put in this place.
const YAML_KEY = /^(?:(?:- )?["']?apiVersion|(?: {2}|- )experimentTemplateId)["']?:/m;
const KRKN_REPORT = /Chaos data:\s*(?=\{)/g;

/** The documents in a file, whatever its syntax. A broken one among several is noted in `reading`. */
export function documentsIn(text: string, isMarked: () => boolean, reading: Reading): Field[] {
  const syntax = syntaxOf(text);
  if (syntax === "JSON") return jsonDocuments(text, isMarked, reading).flatMap(members);
  if (isYaml(text)) return isMarked() ? parseYaml(text).flatMap(members) : [];
  if (syntax && !text.includes("] Chaos data:\n")) return members(new Field(parseDocument(text, syntax)));
  return reportsInLog(text, reading);
}

/** A README or a script that merely quotes a manifest is not. */
export function isYaml(text: string): boolean {
  if (!YAML_KEY.test(text) && !(text.startsWith("- ") && text.includes("\n  apiVersion:"))) return false;
  const firstLine = /^[^#\s].{0,200}/m.exec(text)?.[0] ?? "";
  return /^(?:---|- |%YAML|["']?[\w-]+["']?:(?: |$))/.test(firstLine) && !text.includes("\n```");
}

/** A list stands for its entries. An empty Kubernetes list stays, to be reported. */
function members(document: Field): Field[] {
  if (Array.isArray(document.value)) return document.list().flatMap(members);
  const { kind, items } = isObject(document.value) ? document.value : ({} as Record<string, unknown>);
  // kubectl prints a list's kind after its items.
  if (kind === undefined && Array.isArray(items) && document.has("apiVersion")) document.get("kind").expected("List");
  const isList = typeof kind === "string" && kind.endsWith("List") && Array.isArray(items) && items.length > 0;
  return isList ? document.get("items").list() : [document];
}

function jsonDocuments(text: string, isMarked: () => boolean, reading: Reading): Field[] {
  try {
    return [new Field(parseDocument(text, "JSON"))];
  } catch (error) {
    if (!(error instanceof ChaosGraphError) || !isMarked()) throw error;
    const isSequence = /^\s*[{[]/.test(text.slice(endOfJson(text, 0)));
    if (!isSequence && !/^\{.*\}[ \t]*$/m.test(text.slice(text.trimStart().indexOf("\n") + 1 || text.length)))
      throw error;
    return parts(text, jsonSpans(text), reading);
  }
}

type Span = readonly [start: number, end: number];

/** JSON Lines, or documents one after another as a shell loop prints them. */
function* jsonSpans(text: string): Generator<Span> {
  const isLines = !/^[ \t]*[{[][ \t]*$/m.test(text);
  const next = /\S/g;
  for (let found = next.exec(text); found; found = next.exec(text)) {
    const lineEnd = isLines ? text.indexOf("\n", found.index) + 1 || text.length : text.length;
    // Kept within its line, a record that was cut short does not swallow the ones after it.
    next.lastIndex = found.index + endOfJson(text.slice(found.index, lineEnd), 0);
    yield [found.index, next.lastIndex];
  }
}

function reportsInLog(text: string, reading: Reading): Field[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(KRKN_REPORT)) {
    const start = match.index + match[0].length;
    if (start >= (spans.at(-1)?.[1] ?? 0)) spans.push([start, endOfJson(text, start)]);
  }
  return parts(text, spans, reading);
}

function parts(text: string, spans: Iterable<Span>, reading: Reading): Field[] {
  const lineOf = lineCounter(text);
  const documents: Field[] = [];
  for (const [start, end] of spans) {
    const line = lineOf(start);
    if (reading.refused.length >= MAX_REFUSALS) {
      reading.refused.push(`line ${line} and what follows were not read. Correct the lines above, then ingest again`);
      break;
    }
    attempt(reading, () => {
      documents.push(
        new Field(parseDocument(text.slice(start, end).trimEnd(), "JSON", line), undefined, `line ${line}:`),
      );
    });
  }
  return documents;
}
