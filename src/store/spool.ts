import { randomUUID } from "node:crypto";
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { ChaosGraphError, messageOf } from "../base/errors.ts";

/** Items put aside on disk, in a file without a name, so that nothing is left however the process ends. */
export class Spool<Item> {
  readonly #file: FileHandle;
  readonly #lengths: number[] = [];

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  static async open<Item>(): Promise<Spool<Item>> {
    const path = join(tmpdir(), `chaosgraph-${randomUUID()}`);
    const file = await open(path, "ax+", 0o600).catch(noRoom);
    await rm(path);
    return new Spool(file);
  }

  get length(): number {
    return this.#lengths.length;
  }

  async add(item: Item): Promise<void> {
    const bytes = serialize(item);
    await this.#file.appendFile(bytes).catch(noRoom);
    this.#lengths.push(bytes.length);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    let position = 0;
    for (const length of this.#lengths) {
      const { buffer } = await this.#file.read(Buffer.alloc(length), 0, length, position);
      position += length;
      yield deserialize(buffer) as Item;
    }
  }

  close(): Promise<void> {
    return this.#file.close();
  }
}

function noRoom(error: unknown): never {
  throw new ChaosGraphError(`Cannot write to ${tmpdir()} (${messageOf(error)}). Set TMPDIR to a folder with room.`);
}
