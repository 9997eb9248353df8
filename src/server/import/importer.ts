import { canonicalJson } from "../../base/json.ts";
import { documentOf, Ingestion } from "../../ingest/ingestion.ts";
import type { IngestReport } from "../../ingest/report.ts";
import type { Corrections } from "../../model/run.ts";
import { findRuns } from "../../store/runs.ts";
import { type Session, type Store, StoreBusyError } from "../../store/store.ts";
import type { Workspace } from "../../tools/workspace.ts";
import type { Bundle } from "./bundle.ts";
import type { Post } from "./post.ts";

export interface Receipt {
  /** Whether any of its runs was new. */
  readonly ingested: boolean;
  readonly warnings: readonly string[];
}

interface Waiting {
  readonly post: Post;
  readonly corrections: Corrections;
  readonly resolve: (receipt: Receipt) => void;
  readonly reject: (error: unknown) => void;
}

/** Stores what is posted. A request is stored whole or not at all, and its promise resolves only after the commit. */
export class Importer {
  readonly #workspace: Workspace;
  #waiting: Waiting[] = [];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  addBundle({ files, corrections }: Bundle): Promise<IngestReport> {
    return this.#inTurn(() => {
      const documents = files.map(({ path, bytes }) => documentOf(path, bytes));
      return this.#transaction(async (store) => {
        const ingestion = new Ingestion(store, corrections);
        for (const document of documents) await ingestion.add(document);
        return ingestion.finish();
      });
    });
  }

  /** A transaction costs much the same for one run as for many, so posts that arrive during one share the next. */
  addPost(post: Post, corrections: Corrections): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ post, corrections, resolve, reject }) > 1) return;
      void this.#inTurn(() => this.#settle());
    });
  }

  async idle(): Promise<void> {
    await this.#turn;
  }

  /** The group is gathered once the store is ours, since more posts come while another server has it. */
  async #settle(group?: readonly Waiting[]): Promise<void> {
    try {
      const receipts = await this.#transaction((store) => {
        group ??= this.#waiting.splice(0);
        return storePosts(store, group);
      });
      for (const [{ resolve }, receipt] of receipts) resolve(receipt);
    } catch (error) {
      group ??= this.#waiting.splice(0);
      if (group.length === 1 || error instanceof StoreBusyError) for (const { reject } of group) reject(error);
      // One post that the store will not take must not cost the others.
      else for (const one of group) await this.#settle([one]);
    }
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => undefined);
    return done;
  }

  #transaction<T>(work: (store: Store) => Promise<T>): Promise<T> {
    const { store } = this.#workspace.begin().writableView();
    return store.write((session) => work(within(store, session)));
  }
}

/** The store as one open transaction sees it: all that is read or written joins that transaction. */
function within({ name, files }: Store, session: Session): Store {
  const join = <T>(work: (session: Session) => Promise<T>): Promise<T> => work(session);
  return { name, files, read: join, write: join, stamp: async () => session.stamp, close: async () => {} };
}

async function storePosts(store: Store, group: readonly Waiting[]): Promise<[Waiting, Receipt][]> {
  const ids = group.flatMap(({ post }) => post.document.reading.runs.map(({ id }) => id));
  const seen = new Set((await store.read((session) => findRuns(session, ids, store.name))).known.keys());

  const receipts: [Waiting, Receipt][] = [];
  for (const alike of byCorrections(group)) {
    const ingestion = new Ingestion(store, alike[0]?.corrections);
    for (const { document, own } of alike.map(({ post }) => post)) {
      await ingestion.add({ ...document, reading: { ...document.reading, warnings: [] } }, own);
    }
    const shared = [...(await ingestion.finish()).warnings];
    for (const one of alike) {
      const { runs, warnings } = one.post.document.reading;
      const ingested = runs.some(({ id }) => !seen.has(id));
      for (const { id } of runs) seen.add(id);
      const concerns = (warning: string): boolean =>
        runs.some(({ id, title }) => warning.includes(` ${id} `) || warning.includes(`"${title}"`));
      receipts.push([one, { ingested, warnings: [...warnings, ...shared.filter(concerns)] }]);
    }
  }
  return receipts;
}

function byCorrections(group: readonly Waiting[]): Iterable<Waiting[]> {
  const alike = new Map<string, Waiting[]>();
  for (const one of group) {
    const key = canonicalJson(one.corrections);
    alike.get(key)?.push(one) ?? alike.set(key, [one]);
  }
  return alike.values();
}
