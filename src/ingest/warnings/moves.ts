import { plural, shorten } from "../../base/text.ts";
import type { StoredRun } from "../../model/stored-run.ts";
import type { MappedRun } from "../../store/tables/runs.ts";

const MOST_BREAKS_NAMED = 3;
const NONE = "no environment";
const WARNING = /^--env moved (\d+) runs? (from .*?)(?:, with (\d+) breaks?: (.*?)(?:, …)?)?\. If that was not meant/;

interface Move {
  readonly runs: number;
  readonly breaks: number;
  readonly named: readonly string[];
}

export function tellsOfMovedBreak(warning: string): boolean {
  return WARNING.exec(warning)?.[3] !== undefined;
}

/** The runs that a correction took out of an environment. A break that leaves production can turn its gate green. */
export class EnvironmentMoves {
  readonly #moves = new Map<string, Move>();

  /** `stored` is what the store held of the run until now. */
  note({ run, record, mapping: { outline } }: MappedRun, stored: StoredRun | undefined): void {
    const before = stored?.corrections?.environment;
    if (before === record.corrections?.environment) return;
    const from = before ?? run.target?.environment;
    const wasPlaced = from && !from.includes("${");
    if (wasPlaced ? from === outline.environment : !stored) return;
    const [source, target] = [wasPlaced ? from : NONE, outline.environment ?? NONE].map((name) => shorten(name, 60));
    const named = outline.verdict === "broke" ? [`run:${run.id}`] : [];
    this.#add(`from ${source} to ${target}`, { runs: 1, breaks: named.length, named });
  }

  /** Adds in the move that a server's warning tells of, since a folder takes many requests. False for any other warning. */
  absorb(warning: string): boolean {
    const [, runs, route, breaks = 0, named] = WARNING.exec(warning) ?? [];
    if (!route) return false;
    this.#add(route, { runs: Number(runs), breaks: Number(breaks), named: named?.split(", ") ?? [] });
    return true;
  }

  #add(route: string, { runs, breaks, named }: Move): void {
    const known = this.#moves.get(route) ?? { runs: 0, breaks: 0, named: [] };
    this.#moves.set(route, {
      runs: known.runs + runs,
      breaks: known.breaks + breaks,
      named: [...known.named, ...named].slice(0, MOST_BREAKS_NAMED),
    });
  }

  /** One warning for each pair of environments, given once. */
  takeWarnings(): string[] {
    // Giving runs their first environment is routine, but a pass there may clear a break that comes with them.
    const moves = [...this.#moves].filter(([route, { breaks }]) => breaks > 0 || !route.startsWith(`from ${NONE} `));
    const warnings = moves.map(([route, { runs, breaks, named }]) => {
      const among =
        breaks > 0 ? `, with ${plural(breaks, "break")}: ${named.join(", ")}${breaks > named.length ? ", …" : ""}` : "";
      return `--env moved ${plural(runs, "run")} ${route}${among}. If that was not meant, ingest again with the right --env.`;
    });
    this.#moves.clear();
    return warnings;
  }
}
