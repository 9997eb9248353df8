import { derived } from "../../base/cache.ts";
import { indexBy } from "../../base/collections.ts";
import { fitsWildcard } from "../../base/wildcard.ts";
import { nameOf } from "../../model/graph.ts";
import { isSameEnvironment } from "../../model/outline.ts";
import type { Rule } from "../../model/policy.ts";
import { directDependencies } from "../../view/dependency-graph.ts";
import type { Graph } from "../../view/graph.ts";
import { environmentsOf } from "../../view/lookup.ts";

/** A way in which a rule would let the gate pass without checking what its author meant. */
export type RuleFault =
  | { readonly kind: "selects_nothing" | "requires_nothing" | "unknown_environment" }
  | { readonly kind: "unknown_service"; readonly name: string };

/** Which services of a graph some rules select, looked up from either side. */
export interface RuleSelection {
  readonly servicesOf: ReadonlyMap<Rule, readonly string[]>;
  readonly rulesOf: ReadonlyMap<string, readonly Rule[]>;
}

export function selectionOf(graph: Graph, rules: readonly Rule[]): RuleSelection {
  return selections(graph)(rules);
}

const selections = derived((graph: Graph) =>
  derived((rules: readonly Rule[]): RuleSelection => {
    const services = graph.ofKind("service").map(({ id }) => id);
    const servicesOf = new Map(rules.map((rule) => [rule, services.filter((id) => fitsRule(graph, rule, id))]));
    return { servicesOf, rulesOf: indexBy(rules, (rule) => servicesOf.get(rule) ?? []) };
  }),
);

function fitsRule(graph: Graph, { services, owner, tier }: Rule, service: string): boolean {
  const { attrs } = graph.nodes.get(service) ?? {};
  const has = (values: readonly string[] | undefined, attr: string): boolean =>
    values?.some((value) => value === attrs?.[attr]) ?? true;
  return (
    has(owner, "owner") && has(tier, "tier") && (services?.some((name) => namesService(graph, name, service)) ?? true)
  );
}

/** Whether a policy's name or pattern stands for a service. A plain name may be one of its aliases. */
export function namesService({ aliases }: Graph, pattern: string, service: string): boolean {
  return pattern.includes("*") ? fitsWildcard(pattern, nameOf(service)) : aliases.serviceCalled(pattern) === service;
}

/** `services` are all that there are, however a check is narrowed. `selected` are those of the graph that the rule selects. */
export function faultsOfRule(
  graph: Graph,
  rule: Rule,
  selected: readonly string[],
  services: ReadonlySet<string>,
): RuleFault[] {
  if (!selected.some((service) => services.has(service))) return [{ kind: "selects_nothing" }];
  const { environment, categories = [], dependencies = [] } = rule;
  // A list that has lost one of its services to a rename still selects the others.
  const faults = (rule.services ?? [])
    .filter((name) => ![...services].some((service) => namesService(graph, name, service)))
    .map((name): RuleFault => ({ kind: "unknown_service", name }));
  const asksOnlyOfDependencies = categories.length === 0 && dependencies.length > 0;
  if (asksOnlyOfDependencies && !selected.some((id) => services.has(id) && directDependencies(graph, id).length > 0))
    faults.push({ kind: "requires_nothing" });
  if (environment !== undefined && !environmentsOf(graph).some((name) => isSameEnvironment(name, environment)))
    faults.push({ kind: "unknown_environment" });
  return faults;
}
