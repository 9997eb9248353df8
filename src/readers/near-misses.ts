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
