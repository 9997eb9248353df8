import { ChaosGraphError } from "../../base/errors.ts";
import { Cursor, type Parameters } from "./cursor.ts";
import { parseExpression } from "./expressions.ts";
import { guard, READING_CLAUSES } from "./guard.ts";
import { parseMatch } from "./patterns.ts";
import { tokenize } from "./tokens.ts";
import type { Clause, Item, Part, Projection, Query } from "./tree.ts";

const MAX_TREE_DEPTH = 200;

/** The tree of one reading query, with its parameters filled in. Anything else is an error that names the place. */
export function parseQuery(query: string, parameters: Parameters = {}): Query {
  const tokens = tokenize(query);
  guard(query, tokens);
  const cursor = new Cursor(query, tokens, parameters);
  const tree = parseUnion(cursor);
  cursor.take(";");
  if (cursor.peek().kind !== "end") throw cursor.error("Expected the end of the query");
  if (depthOf(tree) > MAX_TREE_DEPTH)
    throw new ChaosGraphError("An expression is too involved. Name its parts with WITH.");
  return tree;
}

/** A chain such as `1 + 1 + 1` is parsed in a loop, yet gives a tree as deep as it is long. */
function depthOf(tree: object): number {
  let depth = 0;
  for (let level = [tree]; level.length > 0; depth++) {
    level = level.flatMap((part) => Object.values(part).filter((value) => typeof value === "object" && value !== null));
  }
  return depth;
}

function parseUnion(cursor: Cursor): Query {
  const parts = [parsePart(cursor)];
  const keepsDuplicates = !cursor.sees("UNION") || cursor.sees("UNION", "ALL");
  while (cursor.take("UNION")) {
    if (cursor.take("ALL") !== keepsDuplicates) throw cursor.error("UNION and UNION ALL cannot be mixed");
    parts.push(parsePart(cursor));
  }
  return { parts, keepsDuplicates };
}

function parsePart(cursor: Cursor): Part {
  const clauses: Clause[] = [];
  while (!cursor.take("RETURN")) clauses.push(parseClause(cursor));
  return { clauses, result: parseProjection(cursor, "return") };
}

function parseClause(cursor: Cursor): Clause {
  if (cursor.take("MATCH")) return parseMatch(cursor, parseExpression);
  if (cursor.take("OPTIONAL", "MATCH")) return parseMatch(cursor, parseExpression, true);
  if (cursor.take("WITH")) return parseProjection(cursor, "with");
  if (cursor.take("UNWIND")) {
    const list = parseExpression(cursor);
    cursor.expect("AS");
    return { kind: "unwind", list, variable: cursor.name() };
  }
  if (cursor.take("CALL")) {
    let imports: string[] | "*" | undefined;
    if (cursor.take("(", "*", ")")) imports = "*";
    else if (cursor.take("(")) imports = cursor.until(")", () => cursor.name());
    cursor.expect("{");
    const query = cursor.nested(() => parseUnion(cursor));
    cursor.expect("}");
    return { kind: "call", imports, query };
  }
  if (cursor.peek().kind === "end" || cursor.sees("}")) throw cursor.error("A query must end with RETURN");
  throw cursor.error("Expected a clause", `Cypher here is read-only: use only ${READING_CLAUSES}.`);
}

function parseProjection(cursor: Cursor, kind: Projection["kind"]): Projection {
  const distinct = cursor.take("DISTINCT");
  const star = cursor.take("*");
  const items = !star || cursor.take(",") ? cursor.several(() => parseItem(cursor)) : [];
  const order = !cursor.take("ORDER", "BY")
    ? []
    : cursor.several(() => ({
        by: parseExpression(cursor),
        descending: cursor.takeOneOf(["ASC", "ASCENDING", "DESC", "DESCENDING"])?.startsWith("D") ?? false,
      }));
  const skip = cursor.takeOneOf(["SKIP", "OFFSET"]) ? parseCount(cursor) : undefined;
  const limit = cursor.take("LIMIT") ? parseCount(cursor) : undefined;
  const where = kind === "with" && cursor.take("WHERE") ? parseExpression(cursor) : undefined;
  return { kind, distinct, star, items, order, skip, limit, where };
}

function parseItem(cursor: Cursor): Item {
  const first = cursor.peek();
  const value = parseExpression(cursor);
  if (cursor.take("AS")) return { name: cursor.name(), value };
  return { name: value.kind === "variable" ? value.name : cursor.textSince(first), value };
}

function parseCount(cursor: Cursor): bigint {
  const count = parseExpression(cursor);
  if (count.kind === "literal" && typeof count.value === "bigint" && count.value >= 0n) return count.value;
  throw cursor.error("SKIP and LIMIT take a whole number from 0, or a parameter that is one");
}
