import { concatMap, indexBy } from "../base/collections.ts";
import { compareText, shorten, wellFormed } from "../base/text.ts";
import { idOf } from "../model/graph.ts";
import type { SymptomMatch } from "../store/search.ts";
import type { Graph } from "../view/graph.ts";
import type { RunRef } from "../view/series.ts";
import type { History } from "./history.ts";

const QUOTE_LENGTH = 160;

export interface Symptom {
  /** The newest run that saw it. */
  readonly run: RunRef;
  readonly quote: string;
  readonly runs: number;
}

/** Of some histories, those among whose runs the store found `text`, in their order. */
export function symptomsAmong(
  graph: Graph,
  histories: readonly History[],
  matches: readonly SymptomMatch[],
  text: string,
): Map<History, Symptom> {
  const placed = matches.flatMap((match) => {
    const run = graph.run(idOf("journal", match.runId));
    return run ? { ...match, run } : [];
  });
  const byOutline = indexBy(placed, ({ run }) => [run.series.outline]);
  const symptoms = new Map<History, Symptom>();
  for (const history of histories) {
    const own = concatMap(history.latest, ({ series }) => byOutline.get(series.outline) ?? []);
    const [newest] = own.sort((a, b) => compareText(b.run.key, a.run.key));
    const runs = own.reduce((sum, one) => sum + one.runs, 0);
    if (newest) symptoms.set(history, { run: newest.run, quote: quoteAround(newest.observed, text), runs });
  }
  return symptoms;
}

function quoteAround(observed: string, text: string): string {
  const from = observed.toLowerCase().indexOf(text.toLowerCase()) - QUOTE_LENGTH / 4;
  const isCut = observed.length > QUOTE_LENGTH && from > 0;
  return shorten(isCut ? `…${wellFormed(observed.slice(from))}` : observed, QUOTE_LENGTH);
}
