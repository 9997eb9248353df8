import { statSync } from "node:fs";
import { sep } from "node:path";
import { ChaosGraphError, codeOf } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import type { TaskOptions } from "../../ingest/batches.ts";
import { STDIN } from "../../ingest/definitions.ts";
import { type FoundFile, findFiles, unreadable } from "../../ingest/files.ts";
import { readBytes, readStream, TooLargeError } from "../../ingest/read-bytes.ts";
import { IngestReport } from "../../ingest/report.ts";
import type { Corrections } from "../../model/run.ts";
import { readDocument } from "../../readers/registry.ts";
import { redactVariables } from "../../redact/redactor.ts";
import type { BundledFile } from "./bundle.ts";
import type { ImportClient } from "./client.ts";

/** Under the 1 MiB that proxies commonly allow. A larger file goes alone. */
const BUNDLE_BYTES = 900 * 1024;

interface FileToSend extends FoundFile {
  readonly hasDefinitions: boolean;
  /** Kept only for a pipe, which cannot be read again. */
  readonly bytes?: Uint8Array;
}

/** `ingest --server`: finds the files here, and sends them to the server in bundles. */
export class Push {
  readonly #report = new IngestReport();
  readonly #client: ImportClient;
  readonly #corrections: Corrections;

  constructor(client: ImportClient, corrections: Corrections) {
    this.#client = client;
    this.#corrections = { ...corrections, variables: redactVariables({ ...corrections.variables }) };
  }

  async run(paths: readonly string[], { signal, onProgress }: TaskOptions = {}): Promise<IngestReport> {
    const outgoing = await this.#selectFiles(paths);
    let bundle: BundledFile[] = [];
    let size = 0;
    // Definitions go first, so that each run is paired as it arrives.
    for (const [done, file] of outgoing.sort((a, b) => Number(b.hasDefinitions) - Number(a.hasDefinitions)).entries()) {
      signal?.throwIfAborted();
      const bytes = file.bytes ?? (await this.#read(file));
      if (!bytes) continue;
      const cost = bytes.length + file.path.length + 32;
      if (size + cost > BUNDLE_BYTES) {
        await this.#send(bundle);
        [bundle, size] = [[], 0];
        onProgress?.({ done, total: outgoing.length });
      }
      bundle.push({
        path: sep === "/" || file.path === STDIN ? file.path : `/${file.path.replaceAll(sep, "/")}`,
        bytes,
      });
      size += cost;
    }
    await this.#send(bundle);
    return this.#report;
  }

  /** Only files with a run or a definition leave this machine: a folder in CI holds much else, some of it secret. */
  async #selectFiles(paths: readonly string[]): Promise<FileToSend[]> {
    const report = this.#report;
    const files = findFiles(
      paths.filter((path) => path !== STDIN),
      { forbidden: [], refuse: report.refuse.bind(report), skip: report.skip.bind(report) },
    );
    if (paths.includes(STDIN)) files.push({ path: STDIN, named: true });

    const outgoing: FileToSend[] = [];
    for (const file of files) {
      const { path, named } = file;
      const bytes = await this.#read(file);
      if (!bytes) continue;
      const { runs, definitions, refused, skipped, warnings, unrecognised } = readDocument(bytes);
      if (runs.length + definitions.length > 0) {
        const isPipe = path === STDIN || (named && !statSync(path, { throwIfNoEntry: false })?.isFile());
        outgoing.push({ ...file, hasDefinitions: definitions.length > 0, bytes: isPipe ? bytes : undefined });
      } else if (unrecognised && !named) {
        report.ignored++;
      } else if (Buffer.from(bytes.subarray(8, 12)).toString() === "DUCK") {
        report.refuse(path, "a store cannot be sent to a server. Ingest it with --store and the database's address");
      } else {
        for (const reason of refused) report.refuse(path, reason);
        for (const reason of skipped) report.skip(path, reason);
        for (const warning of warnings) report.warn(`${path}: ${warning}`);
      }
    }
    return outgoing;
  }

  async #read({ path, named }: FoundFile): Promise<Uint8Array | undefined> {
    try {
      return path === STDIN ? await readStream(process.stdin) : readBytes(path);
    } catch (error) {
      if (!(error instanceof ChaosGraphError) && !codeOf(error)) throw error;
      const mayBeJournal = named || /\.(toon|jsonl?|ndjson|ya?ml)$/i.test(path);
      if (error instanceof TooLargeError && !mayBeJournal) this.#report.ignored++;
      else this.#report.refuse(path, unreadable(error));
      return undefined;
    }
  }

  async #send(files: readonly BundledFile[]): Promise<void> {
    const [first, second] = files;
    if (!first) return;
    const report = this.#report;
    const result = await this.#client.send({ files, corrections: this.#corrections }).catch((error: unknown) => {
      if (!(error instanceof ChaosGraphError) || report.ingested === 0) throw error;
      throw new ChaosGraphError(
        `${error.message} It had stored ${plural(report.ingested, "run")}; it is safe to run this again.`,
      );
    });
    if (result !== "too large") {
      for (const count of ["ingested", "duplicate", "upgraded", "definitions"] as const) {
        report[count] += result[count] ?? 0;
      }
      for (const { path, reason } of result.refused) report.refuse(path, reason);
      for (const { path, reason } of result.skips ?? []) report.skip(path, reason);
      report.skipped += result.skipped - (result.skips?.length ?? 0);
      for (const warning of result.warnings ?? []) report.warn(warning);
    } else if (second) {
      await this.#send(files.slice(0, files.length >> 1));
      await this.#send(files.slice(files.length >> 1));
    } else {
      report.refuse(first.path, `larger than ${this.#client.name} accepts. Raise its proxy's limit, or split the file`);
    }
  }
}
