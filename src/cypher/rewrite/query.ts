import { ChaosGraphError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import type { Schema } from "../schema.ts";
import type { Clause, Part, Query } from "../syntax/tree.ts";
import { anyOf, itemOf, NULL, type Type } from "../types.ts";
import { requireType } from "./code.ts";
import { rewriteExpression } from "./expressions.ts";
import { match } from "./match.ts";
import { project, type Rewritten } from "./projection.ts";
import { QueryScope, RewriteContext, type Value } from "./scope.ts";

const MOST_NOTICES = 5;

/** A query in the part of Cypher that the engine gets right. */
export interface QueryPlan {
  readonly code: string;
  readonly columns: readonly string[];
  readonly types: readonly Type[];
  /** When false, a snapshot without runs and deviations gives the same answer. */
  readonly touchesRuns: boolean;
  readonly notices: readonly string[];
  /** Why it must be refused, unless loading runs shows the schema these properties. */
  readonly unknownProperties: readonly string[];
  /** Its text constants, among which a mistyped id may be. */
  readonly strings: readonly string[];
}

/** Checks a query against the schema and rewrites it. The engine may stop after `enough` rows. */
export function plan(query: Query, schema: Schema, enough: number): QueryPlan {
  const context = new RewriteContext(schema, rewriteExpression);
  const { code, columns } = union(query, () => new QueryScope(context), ` LIMIT ${enough}`);
  return {
    code,
    columns: [...columns.keys()],
    types: [...columns.values()].map(({ type }) => type),
    touchesRuns: context.touchesRuns,
    notices: [...context.notices].slice(0, MOST_NOTICES),
    unknownProperties: [...context.unknownProperties],
    strings: [...context.strings],
  };
}

function union(
  query: Query,
  start: (part: Part) => QueryScope,
  ending = "",
): { code: string; columns: Map<string, Value> } {
  const parts = query.parts.map((part) => {
    let scope = start(part);
    const imported = [...scope.variables.values()].map(({ code }) => code);
    let ordering: string | undefined;
    const clauses = [...part.clauses, part.result].map((clause) => {
      const rewritten = rewriteClause(clause, scope);
      scope = rewritten.scope;
      if (clause.kind === "with") ordering = rewritten.ordering;
      // The engine's MATCH shuffles many rows, where callers expect the order that they gave them.
      return clause.kind === "match" && ordering ? `${rewritten.code} WITH * ${ordering}` : rewritten.code;
    });
    return { code: passing(imported) + clauses.join(" "), scope, imported };
  });

  const columns = new Map<string, Value>();
  for (const { scope } of parts) {
    for (const name of scope.variables.keys()) {
      const types = parts.map((part) => part.scope.variables.get(name)?.type);
      if (types.includes(undefined))
        throw new ChaosGraphError("The parts of a UNION must return the same column names.");
      if (!columns.has(name)) columns.set(name, scope.context.fresh(anyOf(types.map((type) => type ?? NULL))));
    }
  }
  const codes = parts.map(({ code, scope }) => {
    const returned = [...columns].map(([name, column]) => `${scope.variable(name).code} AS ${column.code}`);
    return `${code} RETURN ${returned.join(", ")}${query.keepsDuplicates ? ending : ""}`;
  });
  const all = codes.join(" UNION ALL ");
  if (query.keepsDuplicates) return { code: all, columns };
  // The engine's own UNION can keep one node twice.
  const imported = [...new Set(parts.flatMap((part) => part.imported))];
  const names = [...columns.values()].map(({ code }) => code).join(", ");
  return { code: `${passing(imported)}CALL { ${all} } WITH DISTINCT ${names} RETURN ${names}${ending}`, columns };
}

function passing(variables: readonly string[]): string {
  return variables.length > 0 ? `WITH ${variables.join(", ")} ` : "";
}

function rewriteClause(clause: Clause, scope: QueryScope): Rewritten {
  switch (clause.kind) {
    case "match": {
      const { body, scope: after } = match(clause, scope);
      return { code: `${clause.optional ? "OPTIONAL " : ""}MATCH ${body}`, scope: after };
    }
    case "unwind": {
      const list = requireType(scope.value(clause.list), ["list"], "UNWIND");
      const item = scope.context.fresh(itemOf(list.type));
      return { code: `UNWIND ${list.code} AS ${item.code}`, scope: declare(scope, [[clause.variable, item]]) };
    }
    case "call": {
      const { imports, query } = clause;
      const start = (part: Part): QueryScope =>
        new QueryScope(
          scope.context,
          importsOf(imports, part, scope).map((name) => [name, scope.variable(name)]),
        );
      const lasting = imports === "*" ? scope.variables.keys() : (imports ?? []);
      const { code, columns } = scope.context.hiding(lasting, () => union(query, start));
      return { code: `CALL { ${code} }`, scope: declare(scope, [...columns]) };
    }
    default:
      return scope.context.hiding(scope.variables.keys(), () => project(clause, scope));
  }
}

/** A subquery sees what its `CALL (…)` names, or else its first `WITH`. */
function importsOf(
  imports: readonly string[] | "*" | undefined,
  { clauses: [first] }: Part,
  outer: QueryScope,
): readonly string[] {
  if (imports && imports !== "*") return imports;
  if (imports || (first?.kind === "with" && first.star)) return [...outer.variables.keys()];
  return first?.kind === "with"
    ? first.items.flatMap(({ value }) => (value.kind === "variable" ? [value.name] : []))
    : [];
}

function declare(scope: QueryScope, variables: readonly (readonly [string, Value])[]): QueryScope {
  const [taken] = variables.find(([name]) => scope.variables.has(name)) ?? [];
  if (taken !== undefined)
    throw new ChaosGraphError(`"${shorten(taken, 80)}" is already defined. Use another name after AS.`);
  return new QueryScope(scope.context, [...scope.variables, ...variables]);
}
