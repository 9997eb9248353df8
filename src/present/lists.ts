import { indexBy } from "../base/collections.ts";

/** The first items, and then how many more there are. */
export function firstAndCount(items: readonly string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}

/** What differs between alike messages: a path before a colon, a quotation, and any word that is no plain one. */
const PARTICULARS = /^(?:[a-z]:)?[\\/].*?: |"(?:[^"\\]|\\.)*"|`[^`]*`|\S*[\d/_-]\S*|\S+[.:]\S+/gi;

/** Messages that differ only in their names and numbers, together, in the order in which each kind first came. */
export function groupAlike<Item>(items: Iterable<Item>, messageOf: (item: Item) => string): Item[][] {
  // A count also decides whether the next word is in the plural.
  const kindOf = (item: Item): string[] => [
    messageOf(item)
      .replace(PARTICULARS, "#")
      .replace(/(# \w+)s\b/g, "$1"),
  ];
  return [...indexBy(items, kindOf).values()];
}

/** One of each kind and then the rest, so that a list that is cut short still shows every kind. */
export function eachKindFirst<Item>(items: Iterable<Item>, messageOf: (item: Item) => string): Item[] {
  const groups = groupAlike(items, messageOf);
  return [...groups.flatMap((group) => group.slice(0, 1)), ...groups.flatMap((group) => group.slice(1))];
}

/** A line for each message, but where more than `most` are alike, for the first and their count. */
export function foldAlike<Item>(
  items: Iterable<Item>,
  messageOf: (item: Item) => string,
  lineOf: (item: Item) => string,
  most = 3,
): string[] {
  return groupAlike(items, messageOf).flatMap((group) =>
    group.length > most
      ? group.slice(0, 1).map((first) => `${lineOf(first)} (and ${group.length - 1} more like it)`)
      : group.map(lineOf),
  );
}

export function warningLines(warnings: Iterable<string>, most?: number): string[] {
  return foldAlike(warnings, String, (warning) => `  warning: ${warning}`, most);
}

/** `a`, `a and b`, `a, b and 3 more`. */
export function someOf(items: readonly string[], most: number): string {
  const all = [...new Set(items)];
  const named = all.length > most ? [...all.slice(0, most), `${all.length - most} more`] : all;
  return named.length > 1 ? `${named.slice(0, -1).join(", ")} and ${named.at(-1)}` : (named[0] ?? "");
}

/** Joins the parts of a line that there are. */
export function clauses(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("; ");
}
