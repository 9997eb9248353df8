/** Works something out once for each graph, outline or estate, and keeps it for as long as that lives. */
export function derived<Source extends object, Value>(compute: (source: Source) => Value): (source: Source) => Value {
  const values = new WeakMap<Source, Value>();
  return (source) => {
    const value = values.get(source) ?? compute(source);
    values.set(source, value);
    return value;
  };
}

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
