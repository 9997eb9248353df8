import { LRUCache } from "lru-cache";

// Every cache is made here, so that each either dies with the object that it describes or has a stated size.

/** Works something out once for each object that it is given, and keeps it for as long as that object lives. */
export function derived<Source extends object, Value>(compute: (source: Source) => Value): (source: Source) => Value {
  const values = new WeakMap<Source, Value>();
  return (source) => {
    if (!values.has(source)) values.set(source, compute(source));
    return values.get(source) as Value;
  };
}

const LONGEST_KEY = 4096;

/** Keeps the `max` values that were used last. `onEvict` is called with each value that leaves. */
export class BoundedCache<Value extends object | string> extends LRUCache<string, Value> {
  constructor(max = 4096, onEvict?: (value: Value) => void) {
    super({ max, dispose: onEvict });
  }

  /** A very long key is not kept, so that the size in bytes is bounded too. */
  remember(key: string, compute: () => Value): Value {
    const known = this.get(key);
    if (known !== undefined) return known;
    const value = compute();
    if (key.length <= LONGEST_KEY) this.set(key, value);
    return value;
  }
}
