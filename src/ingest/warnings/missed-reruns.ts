import { plural, shorten } from "../../base/text.ts";
import { idOf } from "../../model/graph.ts";
import type { Rerun } from "../../model/run.ts";
import type { Warning } from "./warning.ts";

interface Gap {
  readonly title: string;
  readonly rerun: Rerun;
  /** The number of the nearest earlier run that is known. */
  previous?: number;
}

/** The number of the run before this one. An error is not counted, so it bears that number itself. */
export function numberBefore({ number, uncounted }: Rerun): number {
  return uncounted ? number : number - 1;
}

/** The Litmus runs that no export caught. They are told only at the end, since a later batch may still bring them. */
export class MissedReruns {
  /** By the id of the run after the gap. */
  readonly #gaps = new Map<string, Gap>();

  /** Takes all runs before a new one for missed, until `narrow` finds some. */
  expect(id: string, title: string, rerun: Rerun): void {
    this.#gaps.set(id, { title, rerun });
  }

  narrow(previousNumberOf: (id: string, rerun: Rerun) => number | undefined): void {
    for (const [id, gap] of this.#gaps) {
      gap.previous = previousNumberOf(id, gap.rerun) ?? gap.previous;
      if (sizeOf(gap) <= 0) this.#gaps.delete(id);
    }
  }

  /** An experiment's gaps are added up, and given once. */
  takeWarnings(): Warning[] {
    const sums = new Map<string, { title: string; when: string; runs: number }>();
    for (const gap of this.#gaps.values()) {
      const when = gap.previous === undefined ? "before the first export" : "between two exports. Export more often";
      const key = when + gap.title;
      sums.set(key, { title: gap.title, when, runs: sizeOf(gap) + (sums.get(key)?.runs ?? 0) });
    }
    this.#gaps.clear();
    return Array.from(sums.values(), ({ title, when, runs }) => ({
      text: `"${shorten(title, 120)}": missed ${plural(runs, "run")} that Litmus overwrote ${when}.`,
      about: [idOf("experiment", title)],
    }));
  }
}

function sizeOf({ rerun, previous = 0 }: Gap): number {
  return numberBefore(rerun) - previous;
}
