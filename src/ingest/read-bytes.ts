import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { ChaosGraphError } from "../base/errors.ts";
import { MAX_FILE_BYTES } from "../parse/limits.ts";

export class TooLargeError extends ChaosGraphError {
  constructor() {
    super(`larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB for one file; split it`);
  }
}

/** A file's bytes, up to the limit. A pipe has no size, so the limit is also kept while reading. */
export function readBytes(path: string): Uint8Array {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    if (size > MAX_FILE_BYTES) throw new TooLargeError();
    let bytes = Buffer.allocUnsafe(size + 1);
    for (let length = 0; ; ) {
      const count = readSync(file, bytes, length, bytes.length - length, null);
      length += count;
      if (length > MAX_FILE_BYTES) throw new TooLargeError();
      if (count === 0) return bytes.subarray(0, length);
      if (length === bytes.length) bytes = Buffer.concat([bytes], length * 2);
    }
  } finally {
    closeSync(file);
  }
}

export async function readStream(stream: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    if (length > MAX_FILE_BYTES) throw new TooLargeError();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
