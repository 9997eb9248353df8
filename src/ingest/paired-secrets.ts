import type { Definition } from "../model/definition.ts";
import type { StoredRun } from "../model/stored-run.ts";
import type { Reading } from "../readers/registry.ts";
import { type Fingerprint, withoutFingerprinted } from "../redact/fingerprints.ts";
import { MAX_SECRETS } from "../redact/removed.ts";

type ByTitle = Map<string, Map<string, Fingerprint>>;

/** The secrets that one ingest has met, so that a journal loses those of its definition, and the other way round. */
export class PairedSecrets {
  readonly #ofDefinitions: ByTitle = new Map();
  readonly #ofJournals: ByTitle = new Map();
  readonly #newTitles = new Set<string>();

  learn({ runs, definitions, fingerprints }: Pick<Reading, "runs" | "definitions" | "fingerprints">): void {
    if (!fingerprints) return;
    for (const { title } of runs) add(this.#ofJournals, title, fingerprints);
    for (const { title } of definitions) {
      add(this.#ofDefinitions, title, fingerprints);
      this.#newTitles.add(title);
    }
  }

  /** The titles whose definitions have brought secrets since the last call. */
  takeNewTitles(): string[] {
    const titles = [...this.#newTitles];
    this.#newTitles.clear();
    return titles;
  }

  /** It is the same object if it holds no secret of its definitions. */
  redactRecord(record: StoredRun): StoredRun {
    const run = withoutFingerprinted(record.run, under(this.#ofDefinitions, record.run.title));
    return run === record.run ? record : { ...record, run };
  }

  redactDefinition(definition: Definition): Definition {
    return withoutFingerprinted(definition, under(this.#ofJournals, definition.title));
  }
}

function add(byTitle: ByTitle, title: string, fingerprints: readonly Fingerprint[]): void {
  const known = byTitle.get(title) ?? new Map<string, Fingerprint>();
  byTitle.set(title, known);
  for (const one of fingerprints) if (known.size < MAX_SECRETS) known.set(one.digest, one);
}

function under(byTitle: ByTitle, title: string): Fingerprint[] {
  return [...(byTitle.get(title)?.values() ?? [])];
}
