import { statSync } from "node:fs";
import { basename } from "node:path";
import { ChaosGraphError, codeOf } from "../base/errors.ts";
import type { Corrections } from "../model/run.ts";
import { isDuckDbFile } from "../store/duckdb/engine.ts";
import { openStore } from "../store/open.ts";
import type { Store } from "../store/store.ts";
import type { TaskOptions } from "./batches.ts";
import { decodeFiles, type LoadedFile } from "./decoding.ts";
import { STDIN } from "./definitions.ts";
import { type FoundFile, findFiles, RESULT_FILE, unreadable } from "./files.ts";
import { ingestStore } from "./from-store.ts";
import { Ingestion } from "./ingestion.ts";
import { readBytes, readStream, TooLargeError } from "./read-bytes.ts";
import type { IngestReport } from "./report.ts";

export interface IngestOptions extends TaskOptions {
  readonly corrections?: Corrections;
  /** Throws for a path that lies out of bounds. */
  readonly permit?: (path: string) => void;
}

/** Ingests files, folders, other stores and `-`. A file that is refused does not stop the others. */
export async function ingestPaths(
  store: Store,
  paths: readonly string[],
  options: IngestOptions = {},
): Promise<IngestReport> {
  const ingestion = new Ingestion(store, options.corrections);
  const { report } = ingestion;
  const files = findFiles(
    paths.filter((path) => path !== STDIN),
    {
      forbidden: store.files,
      permit: options.permit,
      refuse: (path, reason) => report.refuse(path, reason),
      skip: (path, reason) => report.skip(path, reason),
    },
  );
  if (paths.includes(STDIN)) files.push({ path: STDIN, named: true });

  const stores: string[] = [];
  const add = async (some: readonly FoundFile[]): Promise<void> => {
    let done = 0;
    for await (const document of decodeFiles(load(some, report, stores), some.length, ingestion)) {
      options.signal?.throwIfAborted();
      if (document) await ingestion.add(document);
      options.onProgress?.({ done: ++done, total: some.length });
    }
  };
  await add(definitionsFirst(files));
  await add((await ingestion.filesToReadAgain()).map((path) => ({ path, named: false })));
  for (const path of stores) {
    if ((await ingestStore(openStore(path), ingestion, options)) === 0) report.skip(path, "a store with no runs");
  }
  return ingestion.finish();
}

/** An optimisation only: a run that is stored before its definition has to be stored twice. */
function definitionsFirst(files: readonly FoundFile[]): FoundFile[] {
  const isJournal = ({ path }: FoundFile): boolean => basename(path).includes("journal");
  return [...files.filter((file) => !isJournal(file)), ...files.filter(isJournal)];
}

/** The files' contents. Those that cannot be read are reported, and stores are set aside. */
async function* load(files: readonly FoundFile[], report: IngestReport, stores: string[]): AsyncGenerator<LoadedFile> {
  for (const { path, named } of files) {
    try {
      if (path === STDIN) yield { path, named, bytes: await readStream(process.stdin) };
      else if (named && (await isStore(path))) stores.push(path);
      else yield { path, named, bytes: readBytes(path) };
    } catch (error) {
      if (!(error instanceof ChaosGraphError) && !codeOf(error)) throw error;
      if (error instanceof TooLargeError && !named && !RESULT_FILE.test(path)) report.ignored++;
      else report.refuse(path, unreadable(error));
    }
  }
}

async function isStore(path: string): Promise<boolean> {
  const stats = statSync(path);
  return stats.isFile() && stats.size % 4096 === 0 && (await isDuckDbFile(path));
}
