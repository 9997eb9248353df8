import { ChaosGraphError } from "../../base/errors.ts";
import { compareText, shorten } from "../../base/text.ts";
import { type Item, type Projection, signature } from "../syntax/tree.ts";
import { isEntity } from "../types.ts";
import { property } from "./access.ts";
import { hasAggregate } from "./aggregates.ts";
import { literal } from "./code.ts";
import { condition, mentions } from "./match.ts";
import { QueryScope, type Value } from "./scope.ts";

export interface Rewritten {
  readonly code: string;
  readonly scope: QueryScope;
  /** The `ORDER BY` that the rows are in, and that can be said again until the next projection. */
  readonly ordering?: string;
}

/**
 * A `WITH` or a `RETURN` as one or more `WITH` clauses, and the scope after them, whose variables are its columns.
 * The engine keeps nodes whole through a `WITH` that aggregates, and not through such a `RETURN`.
 */
export function project(projection: Projection, rows: QueryScope): Rewritten {
  const { context } = rows;
  const { distinct, skip, limit, where } = projection;
  const items = itemsOf(projection, rows);
  const grouping = items.some(({ value }) => hasAggregate(value)) ? group(items, rows) : undefined;
  const before = grouping?.scope ?? rows;

  const columns = items.map((item) => {
    const value = before.value(item.value);
    return { ...item, code: value.code, column: context.fresh(value.type) };
  });
  const named = columns.map(({ name, column }) => [name, column] as const);
  const computed = columns.map(({ value, column }) => [signature(value), column] as const);
  const sorting = distinct
    ? new QueryScope(context, named, { computed: new Map(computed) })
    : new QueryScope(context, [...before.variables, ...named], before.grouping);

  const order = projection.order.map(({ by, descending }) => ({
    descending,
    ...assignment(sortKey(sorting.value(by), rows), rows),
  }));
  const filter = where && condition(where, sorting, "WHERE");
  const later = [filter, ...order.map(({ code }) => code)].join(" ");
  const earlier = grouping ? grouping.variables() : [...new Set([...rows.variables.values()].map(({ code }) => code))];
  const carried = distinct ? [] : earlier.filter((variable) => mentions(later, variable));
  const held = [...columns.map(({ column }) => column.code), ...carried];
  const assigned = columns.map(({ code, column }) => `${code} AS ${column.code}`);
  // `WITH *` may have no variable to pass on, yet must keep its rows.
  if (assigned.length === 0) assigned.push(assignment(literal(1n), rows).text);
  const keys = order.map(({ held, descending }) => held.code + (descending ? " DESC" : ""));
  const ordering = keys.length > 0 ? `ORDER BY ${keys.join(", ")}` : undefined;

  const clauses = [
    grouping?.code(),
    `WITH ${distinct ? "DISTINCT " : ""}${[...assigned, ...carried].join(", ")}`,
    ordering && `WITH ${[...held, ...order.map(({ text }) => text)].join(", ")} ${ordering}`,
    skip !== undefined && `SKIP ${skip}`,
    limit !== undefined && `LIMIT ${limit}`,
    filter && `WITH * WHERE ${filter}`,
  ];
  return { code: clauses.filter(Boolean).join(" "), scope: new QueryScope(context, named), ordering };
}

function itemsOf({ kind, star, items }: Projection, rows: QueryScope): Item[] {
  const names = star ? [...rows.variables.keys()].sort(compareText) : [];
  const all = [...names.map((name): Item => ({ name, value: { kind: "variable", name } })), ...items];
  if (all.length === 0 && kind === "return") throw new ChaosGraphError("RETURN * needs a variable to return.");
  const twice = all.find(({ name }, at) => all.findIndex((other) => other.name === name) < at);
  if (twice) throw new ChaosGraphError(`Two columns are named "${shorten(twice.name, 80)}". Rename one with AS.`);
  return all;
}

/** The engine would order nodes by its own numbers, which change with each snapshot. */
function sortKey(value: Value, { context }: QueryScope): Value {
  if (value.type.is === "node") return property(value, "id", context);
  if (!isEntity(value.type) && value.type.is !== "map") return value;
  throw new ChaosGraphError(`Order by a part of a ${value.type.is}, such as r.runs or length(p).`);
}

function assignment({ code, type }: Value, { context }: QueryScope): { code: string; held: Value; text: string } {
  const held = context.fresh(type);
  return { code, held, text: `${code} AS ${held.code}` };
}

/** The step that groups rows. It gains an aggregate whenever an expression in its scope asks for one. */
function group(
  items: readonly Item[],
  rows: QueryScope,
): { scope: QueryScope; code: () => string; variables: () => string[] } {
  const assignments = new Map<string, { held: Value; text: string }>();
  const hold = (value: Value): Value => {
    const known = assignments.get(value.code) ?? assignment(value, rows);
    assignments.set(value.code, known);
    return known.held;
  };
  const keys = items
    .filter(({ value }) => !hasAggregate(value))
    .map(({ value }) => ({ value, held: hold(rows.value(value)) }));
  const scope = new QueryScope(
    rows.context,
    keys.flatMap(({ value, held }) => (value.kind === "variable" ? [[value.name, held] as const] : [])),
    {
      // A constant stays one, since some functions and patterns need to see it.
      computed: new Map(
        keys.filter(({ value }) => value.kind !== "literal").map(({ value, held }) => [signature(value), held]),
      ),
      hoist: (aggregate) => hold(aggregate(rows)),
    },
  );
  return {
    scope,
    code: () => `WITH ${[...assignments.values()].map(({ text }) => text).join(", ")}`,
    variables: () => [...assignments.values()].map(({ held }) => held.code),
  };
}
