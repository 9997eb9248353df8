import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { ChaosGraphError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";

/** What stands in the text for a byte that could not be decoded. */
export const UNDECODABLE = "\ufffd";

/** UTF-8, unless a byte order mark says UTF-16. Every kind of line end becomes `\n`. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes).replace(/\r\n?/g, "\n");
}

/** Decoded as UTF-8, such a file has a NUL beside every letter, and any other message about it would mislead. */
export function refuseUnmarkedUtf16(text: string): void {
  if (/^\0?(?:[\t-~]\0){4}/.test(text)) {
    throw new ChaosGraphError("the file looks like UTF-16 without a byte order mark. Save it as UTF-8");
  }
}

/** Text under these keys is only shown. Any other may become part of an id, as a step's arguments name its service. */
const NO_NAME = new Set(["observed", "expected", "safe_condition", "error", "reason"]);

/** Says what is wrong with the first name in `record` that holds an undecodable byte. The caller adds the cure. */
export function undecodableName(record: unknown): string | undefined {
  if (typeof record === "string" && record.includes(UNDECODABLE)) {
    return `"${shorten(record, 80)}" holds a byte that is not UTF-8, so it will not match that name in other files`;
  }
  const entries = typeof record === "object" ? Object.entries(record ?? {}) : [];
  return entries.map(([key, value]) => (NO_NAME.has(key) ? undefined : undecodableName(value))).find(Boolean);
}
