const MAX_ENTRIES = 4096;
const MAX_KEY_LENGTH = 4096;

/** Remembers results by key, in bounded memory: when it is full it starts again. */
export class Memo<T extends object | string> {
  readonly #results = new Map<string, T>();

  get(key: string, compute: () => T): T {
    const known = this.#results.get(key);
    if (known !== undefined) return known;
    const result = compute();
    if (this.#results.size >= MAX_ENTRIES) this.#results.clear();
    if (key.length <= MAX_KEY_LENGTH) this.#results.set(key, result);
    return result;
  }
}
