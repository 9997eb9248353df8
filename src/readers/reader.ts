import { ChaosGraphError } from "../base/errors.ts";
import type { Definition } from "../model/definition.ts";
import type { Run } from "../model/run.ts";
import type { Field } from "../parse/field.ts";

/** All that one file gave. It is plain data, so that it can cross worker threads. */
export interface Reading {
  runs: Run[];
  definitions: Definition[];
  /** Why something that we understand is no run. */
  skipped: string[];
  /** What is wrong, where, and what to do. The caller adds the file's name. */
  refused: string[];
  warnings: string[];
  /** The content is in no format of ours; `refused` then has one reason that says so. */
  unrecognised?: true;
}

export interface Reader {
  /** Found in the text of every such file, so that a broken one is refused rather than passed over. */
  readonly mark: RegExp;
  recognises(document: Field): boolean;
  /** Adds what the document holds to `reading`. Throws ChaosGraphError for a bad one. `file` is all documents. */
  read(document: Field, reading: Reading, file: readonly Field[]): void;
}

/** Matches one of these keys, in JSON or at the top level of TOON. */
export function keyMark(...keys: readonly string[]): RegExp {
  const key = `(?:${keys.join("|")})`;
  return new RegExp(`^${key}[:[]|"${key}"\\s*:`, "m");
}

/** Reads one part of a file, so that a bad part does not cost the good ones. */
export function attempt(reading: Reading, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof ChaosGraphError)) throw error;
    reading.refused.push(error.message);
  }
}

export const MAX_REFUSALS = 100;

export function attemptEach(parts: readonly Field[], reading: Reading, read: (part: Field) => void): void {
  for (const part of parts) {
    if (reading.refused.length >= MAX_REFUSALS) {
      reading.refused.push(`${part.path} and what follows were not read. Correct the entries above, then ingest again`);
      return;
    }
    attempt(reading, () => read(part));
  }
}

/** Zero where the end is unknown. */
export function millisecondsBetween(start: bigint, end: bigint | undefined): number {
  return end === undefined || end < start ? 0 : Number((end - start) / 1_000_000n);
}
