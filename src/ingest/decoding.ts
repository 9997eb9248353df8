import { availableParallelism } from "node:os";
import { Tinypool } from "tinypool";
import { builtFile } from "../base/built.ts";
import { sha256 } from "../base/digest.ts";
import type { Reading } from "../readers/registry.ts";
import type { FoundFile } from "./files.ts";
import { type Document, documentOf, type Ingestion } from "./ingestion.ts";

/** Files go to a decoding thread this many at a time. Fewer than this in all would not repay starting one. */
const CHUNK_FILES = 400;
const CHUNK_BYTES = 4 * 2 ** 20;
/** How far reading may run ahead of storing: enough to keep the threads busy while a batch is written. */
const AHEAD_CHUNKS = 8;
const AHEAD_BYTES = 32 * 2 ** 20;
/** Storing takes about a third as long as decoding, so more threads than this would only wait. */
const MOST_THREADS = 4;

export interface LoadedFile extends FoundFile {
  readonly bytes: Uint8Array;
}

/** Gives something for each of about `count` files: its document, or `undefined` if the store already holds it whole. */
export async function* decodeFiles(
  files: AsyncIterable<LoadedFile>,
  count: number,
  ingestion: Ingestion,
): AsyncGenerator<Document | undefined> {
  if (count < CHUNK_FILES) {
    for await (const { path, bytes, named } of files) yield documentOf(path, bytes, named);
    return;
  }
  const pool = new Tinypool({
    filename: builtFile("ingest/decode-worker.js").href,
    // Threads start when there is work, and get their next chunk while this one is busy storing.
    minThreads: 0,
    maxThreads: Math.min(availableParallelism(), MOST_THREADS),
    concurrentTasksPerWorker: AHEAD_CHUNKS,
    idleTimeout: 60_000,
    execArgv: [],
  });
  const ahead: { size: number; documents: Promise<(Document | undefined)[]> }[] = [];
  const decode = async (chunk: readonly LoadedFile[]): Promise<(Document | undefined)[]> => {
    const sourced = chunk.map((file) => ({ ...file, source: { path: file.path, sha256: sha256(file.bytes) } }));
    const fresh = await ingestion.withoutStored(sourced);
    // A small buffer is a view of a larger, shared one, all of which would be sent with it.
    const contents = fresh.map(({ bytes }) => new Uint8Array(bytes));
    const readings = contents.length > 0 ? (JSON.parse(await pool.run(contents)) as Reading[]) : [];
    return chunk.map((_, index) => {
      const [file, reading] = [fresh[index], readings[index]];
      return file && reading && { source: file.source, named: file.named, reading, remember: true };
    });
  };
  try {
    for await (const { chunk, size } of inChunks(files)) {
      const documents = decode(chunk);
      // A failure is thrown below, when the chunk is awaited. Until then it must not count as unhandled.
      documents.catch(() => undefined);
      ahead.push({ size, documents });
      while (ahead.length >= AHEAD_CHUNKS || ahead.reduce((sum, one) => sum + one.size, 0) > AHEAD_BYTES) {
        yield* (await ahead.shift()?.documents) ?? [];
      }
    }
    for (const { documents } of ahead) yield* await documents;
  } finally {
    // A chunk that reached the pool after it had ended would start another thread.
    await Promise.allSettled(ahead.map(({ documents }) => documents));
    await pool.destroy();
  }
}

async function* inChunks(files: AsyncIterable<LoadedFile>): AsyncGenerator<{ chunk: LoadedFile[]; size: number }> {
  let [chunk, size]: [LoadedFile[], number] = [[], 0];
  for await (const file of files) {
    size += file.bytes.length;
    if (chunk.push(file) < CHUNK_FILES && size < CHUNK_BYTES) continue;
    yield { chunk, size };
    [chunk, size] = [[], 0];
  }
  if (chunk.length > 0) yield { chunk, size };
}
