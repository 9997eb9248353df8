import { sha256 } from "../base/digest.ts";
import { Decoders } from "./decoders.ts";
import type { FoundFile } from "./files.ts";
import { type Document, documentOf, type Ingestion } from "./ingestion.ts";

/** Files go to a decoding thread this many at a time. Fewer than this in all would not repay starting one. */
const CHUNK_FILES = 400;
const CHUNK_BYTES = 4 * 2 ** 20;
/** How far reading may run ahead of storing: enough to keep the threads busy while a batch is written. */
const AHEAD_CHUNKS = 8;
const AHEAD_BYTES = 32 * 2 ** 20;

export interface LoadedFile extends FoundFile {
  readonly bytes: Uint8Array;
}

/** Gives something for each of about `count` files: its document, or `undefined` if the store already holds it whole. */
export function decodeFiles(
  files: AsyncIterable<LoadedFile>,
  count: number,
  ingestion: Ingestion,
): AsyncIterable<Document | undefined> {
  return count < CHUNK_FILES ? decodeHere(files) : decodeInThreads(files, ingestion);
}

async function* decodeHere(files: AsyncIterable<LoadedFile>): AsyncGenerator<Document> {
  for await (const { path, bytes, named } of files) yield documentOf(path, bytes, named);
}

async function* decodeInThreads(
  files: AsyncIterable<LoadedFile>,
  ingestion: Ingestion,
): AsyncGenerator<Document | undefined> {
  const decoders = new Decoders();
  const ahead: { size: number; documents: Promise<(Document | undefined)[]> }[] = [];
  const decode = async (chunk: readonly LoadedFile[]): Promise<(Document | undefined)[]> => {
    const sourced = chunk.map((file) => ({ ...file, source: { path: file.path, sha256: sha256(file.bytes) } }));
    const fresh = await ingestion.withoutStored(sourced);
    const readings = await decoders.decode(fresh.map(({ bytes }) => bytes));
    return chunk.map((_, index) => {
      const [file, reading] = [fresh[index], readings[index]];
      return file && reading && { source: file.source, named: file.named, reading, memorable: true };
    });
  };
  try {
    for await (const { chunk, size } of inChunks(files)) {
      const documents = decode(chunk);
      // Its failure is met when its turn comes.
      documents.catch(() => undefined);
      ahead.push({ size, documents });
      while (ahead.length >= AHEAD_CHUNKS || ahead.reduce((sum, one) => sum + one.size, 0) > AHEAD_BYTES) {
        yield* (await ahead.shift()?.documents) ?? [];
      }
    }
    for (const { documents } of ahead) yield* await documents;
  } finally {
    await decoders.close();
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
