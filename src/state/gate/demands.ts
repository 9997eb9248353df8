import { derived } from "../../base/cache.ts";
import { concatMap } from "../../base/collections.ts";
import type { Acceptance, Policy, Rule } from "../../model/policy.ts";
import type { Category } from "../../model/run.ts";
import { directDependencies } from "../../view/dependency-graph.ts";
import type { Graph } from "../../view/graph.ts";
import { selectionOf } from "./rules.ts";
import { acceptanceOfPair } from "./waivers.ts";

// What a policy asks of each service. That follows from the topology alone, whatever the runs show.

/** All that one rule asks of one service. */
export interface Demand {
  readonly service: string;
  readonly rule: Rule | undefined;
  readonly requirements: readonly Requirement[];
}

/** That the service has passed under a fault on itself or, with `to`, survived one on that dependency. */
export type Requirement = { readonly identity: string } & (
  | { readonly category: Category | undefined; readonly to: undefined }
  | { readonly category: Category; readonly to: string }
);

/** Gives the demands on a service, in the order of the rules. */
export function demandsOf(graph: Graph, policy: Policy): (service: string) => readonly Demand[] {
  return demands(graph)(policy);
}

const demands = derived((graph: Graph) =>
  derived(({ rules, acceptances }: Policy) => {
    const { rulesOf } = selectionOf(graph, rules);
    // A narrowed check asks about few services, so each is worked out when it is first asked about.
    const byService = new Map<string, readonly Demand[]>();
    return (service: string): readonly Demand[] => {
      let own = byService.get(service);
      if (!own) {
        own = (rulesOf.get(service) ?? []).map((rule) => demandOf(graph, service, rule, acceptances));
        byService.set(service, own);
      }
      return own;
    };
  }),
);

/** Without a rule, or with one that lists nothing, the service must have passed. */
export function demandOf(graph: Graph, service: string, rule?: Rule, acceptances: readonly Acceptance[] = []): Demand {
  const { categories = [], dependencies = [] } = rule ?? {};
  const own = categories.length + dependencies.length === 0 ? [undefined] : categories;
  const pairs = concatMap(dependencies.length > 0 ? directDependencies(graph, service) : [], (to) =>
    dependencies.map((category) => ({ from: service, to, category })),
  ).filter((pair) => !acceptanceOfPair(graph, acceptances, pair));
  const requirements = [
    ...own.map((category) => ({
      identity: identityOfLack(service, rule, "a pass", category),
      category,
      to: undefined,
    })),
    ...pairs.map(({ to, category }) => ({ identity: identityOfLack(service, rule, to, category), category, to })),
  ];
  return { service, rule, requirements };
}

/** Equal where two rules ask the same. Never tested, unchecked and stale are one lack of evidence. */
export function identityOfLack(service: string, rule: Rule | undefined, lack: string, category?: Category): string {
  return JSON.stringify([lack, service, category, rule?.environment?.toLowerCase()]);
}
