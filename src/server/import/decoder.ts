import { Tinypool } from "tinypool";
import { builtFile } from "../../base/built.ts";
import { type Posted, readPosted } from "./parts.ts";
import type { Upload } from "./upload.ts";

/** Less than this is read in a few milliseconds, where starting a thread takes hundreds. */
const SMALL_BYTES = 32 * 1024;
/** Two, so that a request of middling size need not wait for a huge one. */
const THREADS = 2;

/** Gives the uploads of one part. A part stays text until then, since parsing all at once would stall the server. */
export type RequestPart = () => Upload[];

/** Reads what is posted, and keeps the work of reading a large request off the thread that answers the others. */
export class Decoder {
  readonly #pool = new Tinypool({
    filename: builtFile("server/import/parts.js").href,
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: 60_000,
    execArgv: [],
  });

  async read(posted: Posted): Promise<RequestPart[]> {
    const contents = "body" in posted ? [posted.body] : posted.files.map(({ bytes }) => bytes);
    if (contents.reduce((sum, { length }) => sum + length, 0) < SMALL_BYTES) {
      const uploads = readPosted(posted);
      return [() => uploads];
    }
    const parts: string[] = await this.#pool.run(posted);
    return parts.map((part) => () => JSON.parse(part) as Upload[]);
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}
