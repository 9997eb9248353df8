import type { Cursor } from "./cursor.ts";
import { spells } from "./tokens.ts";
import type { Element, Entry, Expression, Hop, Labels, Match, Pattern } from "./tree.ts";

/** Patterns hold expressions, and expressions hold patterns. */
type ParseExpression = (cursor: Cursor) => Expression;

/** What follows the word `MATCH`. */
export function parseMatch(cursor: Cursor, expression: ParseExpression, optional = false): Match {
  const patterns = cursor.several(() => parsePattern(cursor, expression));
  return { kind: "match", optional, patterns, where: cursor.take("WHERE") ? expression(cursor) : undefined };
}

/** Tells `(a)-->(b)` from arithmetic in brackets. */
export function seesPattern(cursor: Cursor, ahead = 0): boolean {
  if (!spells(cursor.peek(ahead), "(")) return false;
  const after = cursor.pastBracket(ahead);
  const marks = [0, 1, 2, 3].map((more) => cursor.peek(after + more));
  return /^<?-(\[|-[>(])/.test(marks.map(({ kind, text }) => (kind === "mark" ? text : " ")).join(""));
}

export function parsePattern(cursor: Cursor, expression: ParseExpression): Pattern {
  const variable = cursor.seesName() && spells(cursor.peek(1), "=") ? cursor.name() : undefined;
  if (variable !== undefined) cursor.expect("=");
  const shortest = (["shortestPath", "allShortestPaths"] as const).find((name) => cursor.take(name.toUpperCase(), "("));
  const from = parseNode(cursor, expression);
  const hops: Hop[] = [];
  while (cursor.sees("-") || cursor.sees("<", "-")) hops.push(parseHop(cursor, expression));
  if (shortest) cursor.expect(")");
  return { variable, shortest, from, hops };
}

function parseNode(cursor: Cursor, expression: ParseExpression): Element {
  if (!cursor.take("(") || cursor.sees("(")) {
    throw cursor.error("Expected a node", "A pattern is like (a:service)-[:depends_on*1..3]->(b) or shortestPath(…).");
  }
  const node = { ...parseHead(cursor), ...parseConditions(cursor, expression) };
  cursor.expect(")");
  return node;
}

function parseHop(cursor: Cursor, expression: ParseExpression): Hop {
  const inward = cursor.take("<");
  cursor.expect("-");
  let detail: Omit<Hop, "direction" | "to"> = { labels: [], properties: [] };
  if (cursor.take("[")) {
    detail = { ...parseHead(cursor), length: parseLength(cursor), ...parseConditions(cursor, expression) };
    cursor.expect("]");
  }
  cursor.expect("-");
  const outward = cursor.take(">");
  return {
    ...detail,
    direction: inward === outward ? "either" : inward ? "in" : "out",
    to: parseNode(cursor, expression),
  };
}

function parseHead(cursor: Cursor): Pick<Element, "variable" | "labels"> {
  const variable = cursor.seesName() && !cursor.sees("WHERE") ? cursor.name() : undefined;
  return { variable, labels: parseLabels(cursor, true) };
}

/** In a comprehension a `|` may end the condition, so there it cannot offer another label. */
export function parseLabels(cursor: Cursor, withChoices: boolean): Labels {
  const groups: string[][] = [];
  while (cursor.take(":")) {
    if (cursor.sees("!") || cursor.sees("(") || cursor.sees("%")) {
      throw cursor.error("Label expressions are not supported", "Write WHERE NOT n:journal, with AND and OR.");
    }
    const group = [cursor.name()];
    while (withChoices && (cursor.take("|", ":") || cursor.take("|"))) group.push(cursor.name());
    groups.push(group);
  }
  return groups;
}

function parseLength(cursor: Cursor): Hop["length"] {
  if (!cursor.take("*")) return undefined;
  const bound = (): number | undefined => {
    const { kind, text } = cursor.peek();
    if (kind === "number" && /^\d{1,4}$/.test(text)) return Number(cursor.next().text);
    if (kind === "number" || kind === "parameter") throw cursor.error("Write a length as in *1..3, below 10000");
    return undefined;
  };
  const min = bound();
  return { min: min ?? 1, max: cursor.take("..") ? bound() : min };
}

function parseConditions(cursor: Cursor, expression: ParseExpression): Pick<Element, "properties" | "where"> {
  if (cursor.peek().kind === "parameter") throw cursor.error("Name each property, as in {id: $id}");
  const properties = cursor.take("{") ? parseEntries(cursor, expression) : [];
  return { properties, where: cursor.take("WHERE") ? expression(cursor) : undefined };
}

/** What follows the `{` of a map. */
export function parseEntries(cursor: Cursor, expression: ParseExpression): Entry[] {
  return cursor.until("}", () => {
    const key = cursor.name();
    cursor.expect(":");
    return [key, expression(cursor)];
  });
}
