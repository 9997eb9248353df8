import { ChaosGraphError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { kindOf } from "../../model/graph.ts";
import { RUN_KINDS } from "../schema.ts";
import type { Element, Expression, Hop, Match, Pattern } from "../syntax/tree.ts";
import { isEntity, listOf, type Type, typeInWords } from "../types.ts";
import { property } from "./access.ts";
import { backticked, requireType } from "./code.ts";
import { equal } from "./comparisons.ts";
import { allowedBy, hasLabels } from "./labels.ts";
import { common, reach } from "./reach.ts";
import type { QueryScope, Value } from "./scope.ts";

export function condition(expression: Expression, scope: QueryScope, user: string): string {
  return requireType(scope.value(expression), ["boolean"], user, "Compare it, or write x IS NOT NULL.").code;
}

/** What follows the word `MATCH`, and the scope after it. */
export function match({ optional, patterns, where }: Match, outer: QueryScope): { body: string; scope: QueryScope } {
  const { context } = outer;
  const subqueries = context.subqueries;
  const clause = new Clause(outer);
  const drawings = patterns.map((pattern) => clause.bind(pattern));
  const drawn = drawings.map((draw) => draw());
  const conditions = [...clause.conditions, ...(where ? [condition(where, clause.scope, "WHERE")] : [])].join(" AND ");

  if (optional && context.subqueries > subqueries) {
    throw new ChaosGraphError(
      "The WHERE of an OPTIONAL MATCH cannot hold a pattern or a subquery. Test it afterwards, " +
        "as in OPTIONAL MATCH (a)-->(b) RETURN a, collect(CASE WHEN NOT (b)-->() THEN b END).",
    );
  }
  if (clause.shortest.some(({ code }) => mentions(conditions, code))) {
    throw new ChaosGraphError(
      "A WHERE cannot steer a shortest path. For the shortest that passes a test, write " +
        "MATCH p = (a)-[*..6]->(b) WHERE … RETURN p ORDER BY length(p) LIMIT 1. To test the shortest, write WITH p WHERE ….",
    );
  }
  return { body: drawn.join(", ") + (conditions && ` WHERE ${conditions}`), scope: clause.scope };
}

export function mentions(code: string, variable: string): boolean {
  return new RegExp(`\\b${variable}\\b`).test(code.replace(/'[^']*'|`[^`]*`/g, ""));
}

/** The patterns of one `MATCH`. All their variables are bound before any of their conditions is read. */
class Clause {
  scope: QueryScope;
  readonly conditions: string[] = [];
  /** The variables that hold a shortest path, or its relationships. */
  readonly shortest: Value[] = [];

  constructor(scope: QueryScope) {
    this.scope = scope;
  }

  /** Binds the pattern's variables, and gives what then writes it. */
  bind(pattern: Pattern): () => string {
    const { from, hops, shortest } = pattern;
    const { context } = this.scope;
    const { schema } = context;
    const nodes = [from, ...hops.map(({ to }) => to)];
    const labelled = nodes.map((node) => this.#kindsOf(node));
    const steps = hops.map((hop) => ({ ...hop, relations: allowedBy(hop.labels, "relationship", schema) }));
    const { kinds, touchesRuns } = reach(labelled, steps, schema.links());
    context.touchesRuns ||= touchesRuns;
    const possible = kinds.every((some) => some.length > 0);
    if (!possible) context.notices.add(whyNoMatch(pattern, this.scope));

    const before = this.scope;
    const drawNode = (node: Element, at: number): (() => string) => {
      const isIn = ({ variables }: QueryScope): boolean => node.variable !== undefined && variables.has(node.variable);
      const closesCycle = isIn(this.scope) && !isIn(before);
      const type: Type = { is: "node", names: (possible ? kinds : labelled)[at] ?? [] };
      const named = this.#variable(node, type);
      // In a subquery the engine overlooks that a pattern comes back to one of its own nodes.
      const value = closesCycle ? context.fresh(type) : named;
      if (closesCycle) this.conditions.push(equal(named, value, context));
      // Without a relationship to follow, the engine lets a null through.
      if (isIn(before) && hops.length === 0) this.conditions.push(`(${value.code} IS NOT NULL)`);
      const [[label, other] = [], more] = node.labels;
      if (other || more) this.conditions.push(hasLabels(value, node.labels, context));
      // Two hops with no test between them take a short cut, which fails when the first finds nothing.
      // This test is in the pattern, since one in the WHERE is not always moved between them.
      const tested = label && !other ? `:${backticked(label)}` : "";
      const divider = !tested && at > 0 && at < hops.length ? ` {id: ${value.code}.id}` : "";
      return () => `(${value.code}${tested}${this.#properties(node, value) || divider})`;
    };
    const parts = [drawNode(from, 0)];
    for (const [at, step] of steps.entries())
      parts.push(this.#hop(step, step.relations, shortest), drawNode(step.to, at + 1));

    if (pattern.variable !== undefined && hops.length === 0)
      throw new ChaosGraphError("A named path needs a relationship.");
    const path = pattern.variable === undefined ? undefined : this.#variable(pattern, { is: "path", names: [] });
    if (path && shortest) this.shortest.push(path);
    return () => {
      const drawn = parts.map((draw) => draw()).join("");
      return (path ? `${path.code} = ` : "") + (shortest ? `${shortest}(${drawn})` : drawn);
    };
  }

  #hop(hop: Hop, relations: readonly string[], shortest: Pattern["shortest"]): () => string {
    const { labels, length, direction, variable } = hop;
    if (labels.length > 1)
      throw new ChaosGraphError("A relationship has one type. For either, write [:injects|targets].");
    const one: Type = { is: "relationship", names: relations };
    const anonymous = variable === undefined && hop.properties.length === 0;
    const value = this.#variable(hop, length ? listOf(one) : one);
    if (shortest) this.shortest.push(value);
    const types = labels.length > 0 ? `:${relations.map(backticked).join("|")}` : "";
    const range = length ? `*${length.min}..${length.max ?? ""}` : "";
    return () => {
      const before = this.conditions.length;
      const properties = this.#properties(hop, { code: value.code, type: one });
      if (length && this.conditions.length > before) {
        throw new ChaosGraphError("Test the relationships of a path with WHERE all(r IN relationships(p) WHERE …).");
      }
      const detail = `[${anonymous ? "" : value.code}${types}${range}${properties}]`;
      return `${direction === "in" ? "<" : ""}-${detail}-${direction === "out" ? ">" : ""}`;
    };
  }

  #kindsOf({ variable, labels, properties }: Element): string[] {
    const bound = variable === undefined ? undefined : this.scope.variables.get(variable)?.type;
    const allowed = allowedBy(labels, "node", this.scope.context.schema);
    const kinds = bound?.is === "node" ? common(allowed, bound.names) : allowed;
    const [, id] = properties.find(([key]) => key === "id") ?? [];
    const noRun = id?.kind === "literal" && typeof id.value === "string" && !RUN_KINDS.includes(kindOf(id.value) ?? "");
    const shared = kinds.filter((kind) => !RUN_KINDS.includes(kind));
    return noRun && shared.length > 0 ? shared : kinds;
  }

  #variable({ variable }: Pick<Element, "variable">, type: Type): Value {
    const { variables, context } = this.scope;
    const isKnown = variable !== undefined && (variables.has(variable) || context.hidden.has(variable));
    const bound = isKnown ? this.scope.variable(variable) : undefined;
    if (!bound) {
      const value = context.fresh(type);
      if (variable !== undefined) this.scope = this.scope.with(variable, value);
      return value;
    }
    const reusable = type.is === "node" || (type.is === "relationship" && isEntity(bound.type) && !bound.type.loose);
    if (reusable && bound.type.is === type.is) return bound;
    throw new ChaosGraphError(
      `"${shorten(variable ?? "", 80)}" is already ${typeInWords(bound.type)}. Use another name in this pattern.`,
    );
  }

  /** Only constants stay in the pattern, where the engine takes a null to match a missing property. */
  #properties({ properties, where }: Element, owner: Value): string {
    const { context } = this.scope;
    const kept = properties.flatMap(([key, given]) => {
      const value = this.scope.value(given);
      const held = property(owner, key, context);
      const test = equal(held, value, context);
      // Text stands for a time only in a condition.
      const isAlike = (held.type.is === "string") === (value.type.is === "string");
      if (given.kind === "literal" && given.value !== null && isAlike) return [`${backticked(key)}: ${value.code}`];
      this.conditions.push(test);
      return [];
    });
    if (where) this.conditions.push(condition(where, this.scope, "WHERE"));
    return kept.length > 0 ? ` {${kept.join(", ")}}` : "";
  }
}

function whyNoMatch({ hops }: Pattern, { context }: QueryScope): string {
  const named = hops.flatMap(({ labels }) => labels.flat());
  const links = context.schema.links().filter(({ rel }) => named.length === 0 || named.includes(rel));
  const drawn = links.map(({ src, rel, dst }) => `(${src})-[${rel}]->(${dst})`).join(", ");
  return `A pattern can match nothing. A node has one label, and the relations run: ${shorten(drawn, 600)}.`;
}
