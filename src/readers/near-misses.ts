import { stripVTControlCharacters } from "node:util";
import type { Reading } from "./reader.ts";
import { topologyFormatOf } from "./topology/formats.ts";

const MISSES: readonly (readonly [mark: RegExp, list: "skipped" | "refused", reason: string])[] = [
  [
    /^API Version: +(?:litmuschaos\.io|chaos-mesh\.org)\//m,
    "refused",
    "this is the text of `kubectl describe`. Export the objects with `kubectl get … -o yaml`",
  ],
  [
    /^\d{4}-\S+ \S+ \[INFO\] Starting kraken/m,
    "skipped",
    'a Krkn log with no "Chaos data" in it: the run has not ended, crashed, or is of a Krkn too old to report',
  ],
];

/** Explains a file that holds no run but was plainly meant for us. False if it is no such file. */
export function explainMiss(text: string, reading: Reading): boolean {
  const format = topologyFormatOf(text);
  const [, list, reason] = format
    ? ([undefined, "skipped", `a ${format} file, not a run. Use \`chaosgraph topology import\``] as const)
    : (MISSES.find(([mark]) => mark.test(text)) ?? []);
  if (list && reason) reading[list].push(reason);
  return list !== undefined;
}

/** What copying from a terminal or a web page did to a file that would otherwise be ours. */
export function pastingFault(text: string, bearsMark: (text: string) => boolean): string | undefined {
  const head = text.slice(0, 100_000);
  const uncoloured = stripVTControlCharacters(head);
  if (!bearsMark(uncoloured.replaceAll("\u00a0", " "))) return undefined;
  if (head.trimStart().startsWith("```")) return "a Markdown fence comes before the content. Remove the fences";
  if (/^\s*(?:\/[/*]|#).*\n\s*[{[]/.test(head)) return "a comment comes before the JSON, which allows none. Remove it";
  if (uncoloured !== head) return "it holds a terminal's colour codes. Save it again with colours turned off";
  return head.includes("\u00a0") ? "it holds no-break spaces. Replace them with plain ones" : undefined;
}
