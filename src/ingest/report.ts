import { shorten } from "../base/text.ts";
import { formatTime } from "../base/time.ts";
import { hitsOf } from "../mapping/rows.ts";
import { nameOf } from "../model/graph.ts";
import type { MappedRun } from "../store/tables/runs.ts";
import { TopologyAdvice } from "./warnings/advice.ts";
import { MissedReruns } from "./warnings/missed-reruns.ts";
import { EnvironmentMoves } from "./warnings/moves.ts";

export interface FileNote {
  readonly path: string;
  readonly reason: string;
}

/** Notes of each sort are kept up to this many, so that memory does not grow with the files. Counts of runs are exact. */
const MOST_NOTES = 100_000;
/** More than a wrong time zone can explain. */
const FUTURE_MS = 86_400_000;

/** What an ingest did. The first three count runs. */
export class IngestReport {
  ingested = 0;
  duplicate = 0;
  upgraded = 0;
  definitions = 0;
  skipped = 0;
  /** Files in folders that are of no format we read. */
  ignored = 0;
  readonly skips: FileNote[] = [];
  readonly refused: FileNote[] = [];
  readonly warnings = new Set<string>();
  readonly advice = new TopologyAdvice();
  readonly moves = new EnvironmentMoves();
  readonly missedReruns = new MissedReruns();
  /** Titles of the experiments that have faults but no service, with the reason. */
  readonly #serviceless = new Map<string, "no_definition" | "none_found">();
  /** The starts of the runs that lie in the future, by id. */
  readonly #futureStarts = new Map<string, bigint>();

  skip(path: string, reason: string): void {
    this.skipped++;
    if (this.skips.length < MOST_NOTES) this.skips.push({ path, reason });
  }

  refuse(path: string, reason: string): void {
    this.refused.push({ path, reason });
  }

  warn(warning: string): void {
    if (this.warnings.size < MOST_NOTES) this.warnings.add(warning);
  }

  /** Looks for what the user would want to put right in a run that was just stored. */
  inspect({ run, record, mapping: { outline, unmatched } }: MappedRun): void {
    const title = nameOf(outline.experiment);
    for (const requirement of unmatched) {
      this.warn(`${quoted(title)}: the requirement ${quoted(requirement)} matches no article that we know.`);
    }
    const isInFuture = Number(run.started_at_ns) / 1e6 > Date.now() + FUTURE_MS;
    if (isInFuture && this.#futureStarts.size < MOST_NOTES) this.#futureStarts.set(run.id, BigInt(run.started_at_ns));
    this.advice.note(outline);
    if (hitsOf(outline).length > 0 || outline.injections.length === 0) {
      this.#serviceless.delete(title);
    } else if (this.#serviceless.size < MOST_NOTES) {
      const lacksDefinition =
        run.tool === "tumult" && !record.pairing && !record.findings && record.origin !== "rows_with_definition";
      this.#serviceless.set(title, lacksDefinition ? "no_definition" : "none_found");
    }
  }

  finish(): void {
    for (const warning of [...this.missedReruns.takeWarnings(), ...this.moves.takeWarnings()]) this.warn(warning);
    for (const [id, start] of this.#futureStarts) {
      this.warn(
        `run:${id} starts in the future, at ${formatTime(start)}, and will count as the newest until then. ` +
          "If its clock was wrong, remove it with `chaosgraph forget`.",
      );
    }
    this.#futureStarts.clear();
    for (const [title, why] of this.#serviceless) {
      const cure = why === "no_definition" ? "Ingest its experiment file, or name one" : "Name one";
      this.warn(`No service found for ${quoted(title)}. ${cure} with --service NAME, or --var K=V for a variable.`);
    }
    this.#serviceless.clear();
  }
}

function quoted(text: string): string {
  return `"${shorten(text, 120)}"`;
}

/** Whether an ingest found anything that it could read, or had to refuse. */
export function hasNews({ ingested, duplicate, upgraded, skipped, definitions, refused }: IngestReport): boolean {
  return ingested + duplicate + upgraded + skipped + definitions + refused.length > 0;
}
