import type { JsonObject } from "../base/json.ts";
import { encodeJournal } from "../readers/tumult/journal.ts";

// We hold a journal's `*_ns` values as decimal strings. Tumult's clients expect integers.

function exactJson(journal: JsonObject): string {
  return JSON.stringify(journal).replace(/(_ns":)"(\d+)"/g, "$1$2");
}

/** For a structured result, whose numbers are doubles: times are right to within a microsecond. */
export function withNumericTimes(journal: JsonObject): Record<string, unknown> {
  return JSON.parse(exactJson(journal)) as Record<string, unknown>;
}

/** A journal as text, with its times exact. */
export function journalLines(journal: JsonObject, format: "json" | "toon"): string[] {
  return format === "json" ? [exactJson(journal)] : encodeJournal(journal).trimEnd().split("\n");
}
