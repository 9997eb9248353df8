import pLimit from "p-limit";
import { indexBy } from "../../base/collections.ts";
import { canonicalJson } from "../../base/json.ts";
import { documentOf, Ingestion } from "../../ingest/ingestion.ts";
import type { IngestReport } from "../../ingest/report.ts";
import type { Corrections } from "../../model/run.ts";
import { findRuns } from "../../store/runs.ts";
import { type Session, type Store, StoreBusyError } from "../../store/store.ts";
import type { Workspace } from "../../tools/workspace.ts";
import type { Bundle } from "./bundle.ts";
import type { Upload } from "./upload.ts";

export interface UploadResult {
  /** Whether any of its runs was new. */
  readonly ingested: boolean;
  readonly warnings: readonly string[];
}

interface QueuedUpload {
  readonly upload: Upload;
  readonly corrections: Corrections;
  readonly resolve: (result: UploadResult) => void;
  readonly reject: (error: unknown) => void;
}

/** Stores what is posted. A request is stored whole or not at all, and its promise resolves only after the commit. */
export class Importer {
  readonly #workspace: Workspace;
  #waiting: QueuedUpload[] = [];
  readonly #enqueue = pLimit(1);

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  addBundle({ files, corrections }: Bundle): Promise<IngestReport> {
    return this.#enqueue(() => {
      const documents = files.map(({ path, bytes }) => documentOf(path, bytes));
      return this.#transaction(async (store) => {
        const ingestion = new Ingestion(store, corrections);
        for (const document of documents) await ingestion.add(document);
        return ingestion.finish();
      });
    });
  }

  /** A transaction costs much the same for one run as for many, so uploads that arrive during one share the next. */
  addUpload(upload: Upload, corrections: Corrections): Promise<UploadResult> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ upload, corrections, resolve, reject }) > 1) return;
      void this.#enqueue(() => this.#storeGroup());
    });
  }

  async idle(): Promise<void> {
    await this.#enqueue(() => undefined);
  }

  /** Takes the waiting uploads only once it holds the write lock, since more arrive while it waits for that. */
  async #storeGroup(group?: readonly QueuedUpload[]): Promise<void> {
    try {
      const results = await this.#transaction((store) => {
        group ??= this.#waiting.splice(0);
        return storeUploads(store, group);
      });
      for (const [{ resolve }, result] of results) resolve(result);
    } catch (error) {
      group ??= this.#waiting.splice(0);
      if (group.length === 1 || error instanceof StoreBusyError) for (const { reject } of group) reject(error);
      // Retry one by one, so that an upload that the store refuses does not fail the others.
      else for (const one of group) await this.#storeGroup([one]);
    }
  }

  #transaction<T>(work: (store: Store) => Promise<T>): Promise<T> {
    const { store } = this.#workspace.begin().writableView();
    return store.write((session) => work(storeInTransaction(store, session)));
  }
}

/** The store as one open transaction sees it: all that is read or written joins that transaction. */
function storeInTransaction({ name, files }: Store, session: Session): Store {
  const join = <T>(work: (session: Session) => Promise<T>): Promise<T> => work(session);
  return { name, files, read: join, write: join, stamp: async () => session.stamp, close: async () => {} };
}

async function storeUploads(store: Store, group: readonly QueuedUpload[]): Promise<[QueuedUpload, UploadResult][]> {
  const ids = group.flatMap(({ upload }) => upload.document.reading.runs.map(({ id }) => id));
  const seen = new Set((await store.read((session) => findRuns(session, ids, store.name))).known.keys());

  const results: [QueuedUpload, UploadResult][] = [];
  for (const batch of indexBy(group, ({ corrections }) => [canonicalJson(corrections)]).values()) {
    const ingestion = new Ingestion(store, batch[0]?.corrections);
    for (const { document, own } of batch.map(({ upload }) => upload)) {
      await ingestion.add({ ...document, reading: { ...document.reading, warnings: [] } }, own);
    }
    const shared = [...(await ingestion.finish()).warnings];
    for (const one of batch) {
      const { runs, warnings } = one.upload.document.reading;
      const ingested = runs.some(({ id }) => !seen.has(id));
      for (const { id } of runs) seen.add(id);
      const concerns = (warning: string): boolean =>
        runs.some(({ id, title }) => warning.includes(` ${id} `) || warning.includes(`"${title}"`));
      results.push([one, { ingested, warnings: [...warnings, ...shared.filter(concerns)] }]);
    }
  }
  return results;
}
