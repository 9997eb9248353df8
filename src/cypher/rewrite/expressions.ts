import { ChaosGraphError } from "../../base/errors.ts";
import {
  type Entry,
  type Expression,
  type Iteration,
  type Reduction,
  type Subquery,
  signature,
} from "../syntax/tree.ts";
import {
  anyOf,
  BOOLEAN,
  either,
  INTEGER,
  itemOf,
  listOf,
  NUMBERS,
  type Type,
  withEntitiesErased,
  withEpoch,
} from "../types.ts";
import { fieldsOf, isAttrs, listSlice, property, subscript } from "./access.ts";
import { hasAggregate } from "./aggregates.ts";
import { backticked, literal, requireType, viaVariable } from "./code.ts";
import { call } from "./functions.ts";
import { hasLabels } from "./labels.ts";
import { condition, match } from "./match.ts";
import { operation } from "./operators.ts";
import type { QueryScope, Value } from "./scope.ts";

/** Some rewrites say an operand twice, so nesting them could double the work at each level. */
const MOST_STEPS = 50_000;
const LONGEST_CODE = 2_000_000;

export function rewriteExpression(expression: Expression, scope: QueryScope): Value {
  const { context } = scope;
  const value = ++context.steps <= MOST_STEPS && rewrite(expression, scope);
  if (value && value.code.length <= LONGEST_CODE) return value;
  throw new ChaosGraphError("An expression is too involved. Name its parts with WITH.");
}

function rewrite(expression: Expression, scope: QueryScope): Value {
  const { context } = scope;
  switch (expression.kind) {
    case "literal":
      if (typeof expression.value === "string") context.strings.add(expression.value);
      return literal(expression.value);
    case "variable":
      return scope.variable(expression.name);
    case "list": {
      const items = expression.items.map((item) => scope.value(item));
      return {
        code: `[${items.map(({ code }) => code).join(", ")}]`,
        type: listOf(anyOf(items.map(({ type }) => type))),
      };
    }
    case "map": {
      const { pairs, fields } = entries(expression.entries, scope);
      return { code: `{${pairs.join(", ")}}`, type: { is: "map", fields } };
    }
    case "mapProjection": {
      const of = scope.value(expression.of);
      const own = fieldsOf(of, context, "A map projection");
      const { pairs, fields } = entries(expression.entries, scope);
      const all = (holder: string): string => `${holder}{${[".*", ...pairs].join(", ")}}`;
      const map = expression.all ? viaVariable(of, all, context) : `{${pairs.join(", ")}}`;
      const type = withEntitiesErased({ is: "map", fields: new Map([...(expression.all ? own : []), ...fields]) });
      return { code: `(CASE WHEN ${of.code} IS NOT NULL THEN ${map} END)`, type };
    }
    case "property":
      return property(holder(expression.of, scope), expression.name, context);
    case "index":
      return subscript(holder(expression.of, scope), expression.index, scope);
    case "slice":
      return listSlice(
        scope.value(expression.of),
        [expression.from, expression.to].map((bound) => bound && scope.value(bound)),
      );
    case "hasLabel":
      return { code: hasLabels(scope.value(expression.of), expression.labels, context), type: BOOLEAN };
    case "unary": {
      const { operator, of } = expression;
      if (operator === "NOT") return { code: `(NOT ${condition(of, scope, "NOT")})`, type: BOOLEAN };
      if (operator !== "-")
        return { code: `(${context.expectingNull(() => scope.value(of)).code} ${operator})`, type: BOOLEAN };
      const { code, type } = requireType(scope.value(of), NUMBERS, "-");
      return { code: `(-${code})`, type: withEpoch(type, undefined) };
    }
    case "binary":
      return operation(expression.operator, scope.value(expression.left), scope.value(expression.right), context);
    case "logic": {
      const operands = expression.operands.map((operand) => condition(operand, scope, "A condition"));
      return { code: `(${operands.join(` ${expression.operator} `)})`, type: BOOLEAN };
    }
    case "case": {
      const otherwise = expression.otherwise ? scope.value(expression.otherwise) : literal(null);
      const branches = expression.branches.map(({ when, result }) => ({
        when: condition(when, scope, "WHEN"),
        ...scope.value(result),
      }));
      return {
        code: `(CASE ${branches.map(({ when, code }) => `WHEN ${when} THEN ${code}`).join(" ")} ELSE ${otherwise.code} END)`,
        type: withEntitiesErased(anyOf([...branches, otherwise].map(({ type }) => type))),
      };
    }
    case "call":
      return call(expression, scope);
    case "iteration":
      return iteration(expression, scope);
    case "reduce":
      return reduction(expression, scope);
    case "subquery":
      return subquery(expression, scope);
  }
}

/** What a property is read from. For `j.attrs` that is `j` itself. */
function holder(of: Expression, scope: QueryScope): Value {
  if (of.kind !== "property" || of.name !== "attrs" || scope.grouping.computed?.has(signature(of)))
    return scope.value(of);
  const owner = scope.value(of.of);
  return isAttrs(owner, of.name, scope.context) ? owner : property(owner, of.name, scope.context);
}

function entries(given: readonly Entry[], scope: QueryScope): { pairs: string[]; fields: Map<string, Type> } {
  const values = [...new Map(given)].map(([key, value]) => ({ key, ...scope.value(value) }));
  return {
    pairs: values.map(({ key, code }) => `${backticked(key)}: ${code}`),
    fields: new Map(values.map(({ key, type }) => [key, type])),
  };
}

function iteration({ form, variable, list, where, result }: Iteration, scope: QueryScope): Value {
  const items = requireType(scope.value(list), ["list"], "IN");
  const item = scope.context.fresh(itemOf(items.type));
  const inner = scope.with(variable, item);
  const source = `${item.code} IN ${items.code}`;
  const test = where ? condition(where, inner, "WHERE") : "true";
  if (form === "list") {
    const { code, type } = result ? inner.value(result) : item;
    return { code: `[${source} WHERE ${test} | ${code}]`, type: listOf(withEntitiesErased(type)) };
  }
  // The engine's quantifiers take null for false. Its IN knows better.
  const truths = `[${source} | ${test}]`;
  const count = (wanted: string): string => `size([${source} WHERE ${wanted} | 1])`;
  const codes = {
    any: `(true IN ${truths})`,
    none: `(NOT (true IN ${truths}))`,
    all: `(NOT (false IN ${truths}))`,
    single: `(CASE WHEN ${count(test)} > 1 THEN false WHEN ${count(`${test} IS NULL`)} = 0 THEN ${count(test)} = 1 END)`,
  };
  return { code: codes[form], type: BOOLEAN };
}

function reduction({ total, initial, variable, list, step }: Reduction, scope: QueryScope): Value {
  const start = scope.value(initial);
  const items = requireType(scope.value(list), ["list"], "IN");
  const item = scope.context.fresh(itemOf(items.type));
  const stepFrom = (type: Type): { sum: Value; next: Value } => {
    const sum = scope.context.fresh(withEntitiesErased(type));
    return { sum, next: scope.with(total, sum).with(variable, item).value(step) };
  };
  // The first step shows what the total becomes, as when it starts as [] or null.
  const { sum, next } = stepFrom(either(start.type, stepFrom(start.type).next.type));
  return {
    code: `reduce(${sum.code} = ${start.code}, ${item.code} IN ${items.code} | ${next.code})`,
    type: withEntitiesErased(either(sum.type, next.type)),
  };
}

function subquery({ form, matches, result }: Subquery, scope: QueryScope): Value {
  scope.context.subqueries++;
  let inner = scope;
  const bodies = matches.map((clause) => {
    const rewritten = match(clause, inner);
    inner = rewritten.scope;
    return rewritten.body;
  });
  const [only, ...others] = matches.flatMap(({ patterns }) => patterns);
  const listable = others.length === 0 && only?.variable === undefined && only?.hops.length;
  if (hasAggregate(result) || (form === "list" && !listable)) {
    throw new ChaosGraphError(
      "A subquery in an expression cannot aggregate, and a list comes from one unnamed pattern with a relationship. " +
        "Write CALL (n) { MATCH … RETURN collect(m.id) AS ids } before it.",
    );
  }
  const item = result ? inner.value(result) : literal(null);
  if (form === "list") return { code: `[${bodies.join("")} | ${item.code}]`, type: listOf(item.type) };
  const block = `{ ${bodies.map((body) => `MATCH ${body}`).join(" ")} }`;
  return form === "count" ? { code: `COUNT ${block}`, type: INTEGER } : { code: `EXISTS ${block}`, type: BOOLEAN };
}
