import { shorten } from "../base/text.ts";
import { formatTime } from "../base/time.ts";
import { experimentIdOf } from "../mapping/map-run.ts";
import { hitsOf } from "../mapping/rows.ts";
import { idOf, nameOf } from "../model/graph.ts";
import type { Run } from "../model/run.ts";
import type { MappedRun } from "../store/tables/runs.ts";
import { TopologyAdvice } from "./warnings/advice.ts";
import { MissedReruns } from "./warnings/missed-reruns.ts";
import { EnvironmentMoves } from "./warnings/moves.ts";
import { EVERY_RUN, type Warning } from "./warnings/warning.ts";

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
  /** By the id of a run or an experiment. */
  readonly #warningsAbout = new Map<string, Set<string>>();
  /** The experiments that have faults but no service, with the reason. */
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

  warn(text: string, about: Warning["about"] = []): void {
    if (this.warnings.size >= MOST_NOTES) return;
    this.warnings.add(text);
    for (const id of about) this.#warningsAbout.set(id, (this.#warningsAbout.get(id) ?? new Set<string>()).add(text));
  }

  /** For a server, which stores the runs of several callers together, and tells each of its own. */
  warningsAbout(runs: readonly Run[]): string[] {
    const ids = new Set([EVERY_RUN, ...runs.flatMap((run) => [idOf("journal", run.id), experimentIdOf(run)])]);
    const own = new Set([...ids].flatMap((id) => [...(this.#warningsAbout.get(id) ?? [])]));
    return [...this.warnings].filter((text) => own.has(text));
  }

  /** Looks for what the user would want to put right in a run that was just stored. */
  inspect({ run, record, mapping: { outline, unmatched } }: MappedRun): void {
    const { experiment } = outline;
    for (const requirement of unmatched) {
      const text = `${quoted(nameOf(experiment))}: the requirement ${quoted(requirement)} matches no article that we know.`;
      this.warn(text, [experiment]);
    }
    const isInFuture = Number(run.started_at_ns) / 1e6 > Date.now() + FUTURE_MS;
    if (isInFuture && this.#futureStarts.size < MOST_NOTES) this.#futureStarts.set(run.id, BigInt(run.started_at_ns));
    this.advice.note(outline);
    if (hitsOf(outline).length > 0 || outline.injections.length === 0) {
      this.#serviceless.delete(experiment);
    } else if (this.#serviceless.size < MOST_NOTES) {
      const lacksDefinition =
        run.tool === "tumult" && !record.pairing && !record.findings && record.origin !== "rows_with_definition";
      this.#serviceless.set(experiment, lacksDefinition ? "no_definition" : "none_found");
    }
  }

  finish(): void {
    for (const { text, about } of this.missedReruns.takeWarnings()) this.warn(text, about);
    // A move is counted for the whole ingest, all of which asked for that environment.
    for (const text of this.moves.takeWarnings()) this.warn(text, [EVERY_RUN]);
    for (const [id, start] of this.#futureStarts) {
      this.warn(
        `run:${id} starts in the future, at ${formatTime(start)}, and will count as the newest until then. ` +
          "If its clock was wrong, remove it with `chaosgraph forget`.",
        [idOf("journal", id)],
      );
    }
    this.#futureStarts.clear();
    for (const [experiment, why] of this.#serviceless) {
      const cure = why === "no_definition" ? "Ingest its experiment file, or name one" : "Name one";
      const text = `No service found for ${quoted(nameOf(experiment))}. ${cure} with --service NAME, or --var K=V for a variable.`;
      this.warn(text, [experiment]);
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
