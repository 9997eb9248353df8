export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Items by each of their keys, in the order given. */
export function indexBy<Key, Item>(items: Iterable<Item>, keysOf: (item: Item) => Iterable<Key>): Map<Key, Item[]> {
  const lists = new Map<Key, Item[]>();
  for (const item of items) for (const key of keysOf(item)) append(lists, key, item);
  return lists;
}

/** `flatMap` for the loops that run for each service or finding: on Node 20 the built-in takes 20 times as long. */
export function concatMap<Item, Result>(items: Iterable<Item>, resultsOf: (item: Item) => readonly Result[]): Result[] {
  const results: Result[] = [];
  for (const item of items) for (const result of resultsOf(item)) results.push(result);
  return results;
}

/** The first item with each key. */
export function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => seen.size < seen.add(keyOf(item)).size);
}

/** How many of `values` are each of `choices`. */
export function tally<Choice extends string>(
  choices: readonly Choice[],
  values: Iterable<Choice>,
): Record<Choice, number> {
  const counts = Object.fromEntries(choices.map((choice) => [choice, 0])) as Record<Choice, number>;
  for (const value of values) counts[value]++;
  return counts;
}

/** Binary search: how many items at the start of a sorted list satisfy `isBefore`. */
export function countLeading<Item>(sorted: ArrayLike<Item>, isBefore: (item: Item) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Leaves out what is undefined, as storing the record would. */
export function compact<T extends object>(record: T): T {
  const kept: Partial<T> = {};
  for (const key in record) if (record[key] !== undefined) kept[key] = record[key];
  return kept as T;
}

/** Items `offset` to `offset + limit` of a sequence, taking no more of it than that. */
export function slice<T>(items: Iterable<T>, offset: number, limit: number): T[] {
  const taken: T[] = [];
  if (limit <= 0) return taken;
  let index = 0;
  for (const item of items) {
    if (index++ >= offset && taken.push(item) === limit) break;
  }
  return taken;
}
