import { stripVTControlCharacters } from "node:util";

/** What copying from a terminal or a web page did to a file that would otherwise be ours. */
export function pastingDamage(text: string, isOurs: (text: string) => boolean): string | undefined {
  const head = text.slice(0, 100_000);
  const uncoloured = stripVTControlCharacters(head);
  if (!isOurs(uncoloured.replaceAll("\u00a0", " "))) return undefined;
  if (head.trimStart().startsWith("```")) return "a Markdown fence comes before the content. Remove the fences";
  if (/^\s*(?:\/[/*]|#).*\n\s*[{[]/.test(head)) return "a comment comes before the JSON, which allows none. Remove it";
  if (uncoloured !== head) return "it holds a terminal's colour codes. Save it again with colours turned off";
  return head.includes("\u00a0") ? "it holds no-break spaces. Replace them with plain ones" : undefined;
}
