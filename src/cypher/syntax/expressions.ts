import type { Cursor } from "./cursor.ts";
import { numberFrom, parameterValue } from "./literals.ts";
import { parseEntries, parseLabels, parseMatch, parsePattern, seesPattern } from "./patterns.ts";
import { spells } from "./tokens.ts";
import type { Branch, Entry, Expression, Iteration, Match, Subquery } from "./tree.ts";

const LOGIC = ["OR", "XOR", "AND"];
const COMPARISONS = ["=", "<>", "!=", "<", ">", "<=", ">="];
const PREDICATES = ["IN", "STARTS WITH", "ENDS WITH", "CONTAINS", "=~"];
/** Loosest first. */
const ARITHMETIC = [["+", "-", "||"], ["*", "/", "%"], ["^"]];
const CONSTANTS = { NULL: null, TRUE: true, FALSE: false };

export function parseExpression(cursor: Cursor): Expression {
  return cursor.nested(() => logic(cursor, 0));
}

function logic(cursor: Cursor, level: number): Expression {
  const operator = LOGIC[level];
  if (!operator) return negation(cursor);
  const first = logic(cursor, level + 1);
  const operands = [first];
  while (cursor.take(operator)) operands.push(logic(cursor, level + 1));
  return operands.length > 1 ? { kind: "logic", operator, operands } : first;
}

function negation(cursor: Cursor): Expression {
  if (!cursor.take("NOT")) return comparison(cursor);
  return { kind: "unary", operator: "NOT", of: cursor.nested(() => negation(cursor)) };
}

/** `a < b < c` means `a < b AND b < c`. */
function comparison(cursor: Cursor): Expression {
  let left = predicate(cursor);
  const operands: Expression[] = [];
  for (let mark = cursor.takeOneOf(COMPARISONS); mark; mark = cursor.takeOneOf(COMPARISONS)) {
    const right = predicate(cursor);
    operands.push({ kind: "binary", operator: mark === "!=" ? "<>" : mark, left, right });
    left = right;
  }
  return operands.length > 1 ? { kind: "logic", operator: "AND", operands } : (operands[0] ?? left);
}

function predicate(cursor: Cursor): Expression {
  for (let left = arithmetic(cursor, 0); ; ) {
    const test = cursor.takeOneOf(["IS NULL", "IS NOT NULL"]);
    const operator = test ?? cursor.takeOneOf(PREDICATES);
    if (cursor.sees("NOT", "IN")) throw cursor.error("Write NOT x IN list");
    if (!operator) return left;
    left = test
      ? { kind: "unary", operator: test, of: left }
      : { kind: "binary", operator, left, right: arithmetic(cursor, 0) };
  }
}

function arithmetic(cursor: Cursor, level: number): Expression {
  const operators = ARITHMETIC[level];
  if (!operators) return signed(cursor);
  let left = arithmetic(cursor, level + 1);
  for (let mark = cursor.takeOneOf(operators); mark; mark = cursor.takeOneOf(operators)) {
    left = { kind: "binary", operator: mark === "||" ? "+" : mark, left, right: arithmetic(cursor, level + 1) };
  }
  return left;
}

function signed(cursor: Cursor): Expression {
  const sign = cursor.takeOneOf(["-", "+"]);
  if (!sign) return suffixed(cursor);
  const of = cursor.nested(() => signed(cursor));
  if (sign === "+") return of;
  const value = of.kind === "literal" && of.value;
  const isNumber = typeof value === "bigint" || typeof value === "number";
  return isNumber ? { kind: "literal", value: -value } : { kind: "unary", operator: "-", of };
}

function suffixed(cursor: Cursor): Expression {
  for (let of = atom(cursor); ; ) {
    if (cursor.take(".")) of = { kind: "property", of, name: cursor.name() };
    else if (cursor.take("[")) of = subscript(cursor, of);
    else if (cursor.sees(":")) return { kind: "hasLabel", of, labels: parseLabels(cursor, !cursor.awaitsBar()) };
    else return of;
  }
}

function subscript(cursor: Cursor, of: Expression): Expression {
  const from = cursor.sees("..") ? undefined : parseExpression(cursor);
  if (from && cursor.take("]")) return { kind: "index", of, index: from };
  cursor.expect("..");
  return closedBy(cursor, "]", { kind: "slice", of, from, to: cursor.sees("]") ? undefined : parseExpression(cursor) });
}

function atom(cursor: Cursor): Expression {
  const { kind } = cursor.peek();
  if (kind === "string") return { kind: "literal", value: cursor.next().text };
  if (kind === "number") return { kind: "literal", value: numberFrom(cursor.next().text) };
  if (kind === "parameter") return parameterValue(cursor.next().text, cursor.parameters);
  if (seesPattern(cursor)) {
    const patterns = [parsePattern(cursor, parseExpression)];
    return { kind: "subquery", form: "bare", matches: [{ kind: "match", optional: false, patterns }] };
  }
  if (cursor.take("(")) return closedBy(cursor, ")", parseExpression(cursor));
  if (cursor.take("[")) return bracketed(cursor);
  if (cursor.take("{")) return { kind: "map", entries: parseEntries(cursor, parseExpression) };
  if (!cursor.seesName()) throw cursor.error("Expected a value");
  return named(cursor);
}

function named(cursor: Cursor): Expression {
  const constant = cursor.takeOneOf(["NULL", "TRUE", "FALSE"]);
  if (constant) return { kind: "literal", value: CONSTANTS[constant] };
  if (cursor.take("CASE")) return choice(cursor);
  if (cursor.take("EXISTS", "{")) return subquery(cursor, "exists");
  if (cursor.take("COUNT", "{")) return subquery(cursor, "count");
  if (cursor.take("COLLECT", "{")) return subquery(cursor, "list");
  if (cursor.take("COUNT", "(", "*", ")")) return { kind: "call", name: "count", distinct: false, args: [] };
  if (cursor.take("REDUCE", "(")) return reduction(cursor);
  const quantifier = (["all", "any", "none", "single"] as const).find((form) => cursor.take(form.toUpperCase(), "("));
  if (quantifier) return closedBy(cursor, ")", iteration(cursor, quantifier));

  let dots = 0;
  while (spells(cursor.peek(2 * dots + 1), ".")) dots++;
  let name = cursor.name();
  if (spells(cursor.peek(2 * dots), "(")) {
    while (cursor.take(".")) name += `.${cursor.name()}`;
    cursor.expect("(");
    const distinct = cursor.take("DISTINCT");
    return { kind: "call", name: name.toLowerCase(), distinct, args: cursor.until(")", () => parseExpression(cursor)) };
  }
  return cursor.take("{") ? mapProjection(cursor, { kind: "variable", name }) : { kind: "variable", name };
}

function bracketed(cursor: Cursor): Expression {
  if (cursor.seesName() && spells(cursor.peek(1), "IN")) return closedBy(cursor, "]", iteration(cursor, "list"));
  if (seesPattern(cursor) || (spells(cursor.peek(1), "=") && seesPattern(cursor, 2))) {
    const match = parseMatch(cursor, parseExpression);
    cursor.expect("|");
    return closedBy(cursor, "]", { kind: "subquery", form: "list", matches: [match], result: parseExpression(cursor) });
  }
  return { kind: "list", items: cursor.until("]", () => parseExpression(cursor)) };
}

function iteration(cursor: Cursor, form: Iteration["form"]): Iteration {
  const variable = cursor.name();
  cursor.expect("IN");
  const list = parseExpression(cursor);
  if (form !== "list" && !cursor.sees("WHERE")) throw cursor.error("Expected WHERE");
  const where = cursor.take("WHERE") ? parseExpression(cursor) : undefined;
  const result = form === "list" && cursor.take("|") ? parseExpression(cursor) : undefined;
  return { kind: "iteration", form, variable, list, where, result };
}

function reduction(cursor: Cursor): Expression {
  const total = cursor.name();
  cursor.expect("=");
  const initial = closedBy(cursor, ",", parseExpression(cursor));
  const variable = cursor.name();
  cursor.expect("IN");
  const list = closedBy(cursor, "|", parseExpression(cursor));
  return closedBy(cursor, ")", { kind: "reduce", total, initial, variable, list, step: parseExpression(cursor) });
}

/** `CASE x WHEN y` becomes `CASE WHEN x = y`. */
function choice(cursor: Cursor): Expression {
  const left = cursor.sees("WHEN") ? undefined : parseExpression(cursor);
  const test = (): Expression => {
    const right = parseExpression(cursor);
    return left ? { kind: "binary", operator: "=", left, right } : right;
  };
  const branches: Branch[] = [];
  cursor.expect("WHEN");
  do {
    const operands = left ? cursor.several(test) : [test()];
    cursor.expect("THEN");
    branches.push({ when: { kind: "logic", operator: "OR", operands }, result: parseExpression(cursor) });
  } while (cursor.take("WHEN"));
  const otherwise = cursor.take("ELSE") ? parseExpression(cursor) : undefined;
  return closedBy(cursor, "END", { kind: "case", branches, otherwise });
}

function mapProjection(cursor: Cursor, of: Expression): Expression {
  const selected = cursor.until("}", (): Entry | undefined => {
    if (cursor.take(".", "*")) return undefined;
    const isProperty = cursor.take(".");
    const name = cursor.name();
    if (isProperty) return [name, { kind: "property", of, name }];
    return [name, cursor.take(":") ? parseExpression(cursor) : { kind: "variable", name }];
  });
  const entries = selected.filter((entry) => entry !== undefined);
  return { kind: "mapProjection", of, all: entries.length < selected.length, entries };
}

function subquery(cursor: Cursor, form: Subquery["form"]): Subquery {
  const matches: Match[] = [];
  cursor.take("MATCH");
  do matches.push(parseMatch(cursor, parseExpression));
  while (cursor.take("MATCH"));
  const returns = !cursor.sees("RETURN", "DISTINCT") && cursor.take("RETURN") && !cursor.take("*");
  const result = returns ? parseExpression(cursor) : undefined;
  if (result && cursor.take("AS")) cursor.name();
  if ((form === "list" && !result) || !cursor.take("}")) {
    throw cursor.error(
      "EXISTS, COUNT and COLLECT { } take only MATCH, WHERE and one plain RETURN value",
      "For more, write CALL (n) { MATCH … RETURN count(DISTINCT m) AS total } before it.",
    );
  }
  return { kind: "subquery", form, matches, result };
}

function closedBy(cursor: Cursor, closing: string, expression: Expression): Expression {
  cursor.expect(closing);
  return expression;
}
