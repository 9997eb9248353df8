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

/** Says what is wrong with the first name that holds an undecodable byte, if any does. The caller adds the cure. */
export function undecodableName(names: readonly (string | undefined)[]): string | undefined {
  const name = names.find((one) => one?.includes(UNDECODABLE));
  return name && `"${shorten(name, 80)}" holds a byte that is not UTF-8, so it will not match that name in other files`;
}
