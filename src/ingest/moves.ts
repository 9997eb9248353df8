import { plural, shorten } from "../base/text.ts";
import type { StoredRun } from "../model/stored-run.ts";
import type { MappedRun } from "../store/runs.ts";

const MOST_BREAKS_NAMED = 3;

interface Move {
  runs: number;
  breaks: number;
  readonly named: string[];
}

/** The runs that a correction took out of an environment. A break that leaves production can turn its gate green. */
export class EnvironmentMoves {
  readonly #moves = new Map<string, Move>();

  /** `stored` is what the store held of the run until now. */
  note({ run, record, mapping: { outline } }: MappedRun, stored: StoredRun | undefined): void {
    const before = stored?.corrections?.environment;
    if (before === record.corrections?.environment) return;
    const from = before ?? run.target?.environment;
    if (!from || from.includes("${") || from === outline.environment) return;
    const route = `from ${shorten(from, 60)} to ${shorten(outline.environment ?? "no environment", 60)}`;
    const move = this.#moves.get(route) ?? { runs: 0, breaks: 0, named: [] };
    this.#moves.set(route, move);
    move.runs++;
    if (outline.verdict === "broke" && move.breaks++ < MOST_BREAKS_NAMED) move.named.push(`run:${run.id}`);
  }

  /** One warning for each pair of environments, given once. */
  takeWarnings(): string[] {
    const warnings = Array.from(this.#moves, ([route, { runs, breaks, named }]) => {
      const among =
        breaks > 0 ? `, with ${plural(breaks, "break")}: ${named.join(", ")}${breaks > named.length ? ", …" : ""}` : "";
      return `--env moved ${plural(runs, "run")} ${route}${among}. If that was not meant, ingest again with the right --env.`;
    });
    this.#moves.clear();
    return warnings;
  }
}
