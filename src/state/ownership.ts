import { derived } from "../base/cache.ts";
import { indexBy } from "../base/collections.ts";
import { ChaosGraphError } from "../base/errors.ts";
import { shorten } from "../base/text.ts";
import type { Graph } from "../view/graph.ts";
import { oneOf } from "../view/lookup.ts";
import { servicesConcerned } from "./scope.ts";

export interface OwnerAndTier {
  readonly owner?: string | undefined;
  readonly tier?: string | undefined;
}

/** The services and experiments of an owner, a tier or both. An experiment belongs with all that it hits or watches. */
export type Belongs = (id: string) => boolean;

/** Undefined when neither is given. One that no service has is an error, since an empty answer reads like good news. */
export function belongingTo(graph: Graph, { owner, tier }: OwnerAndTier): Belongs | undefined {
  if (owner === undefined && tier === undefined) return undefined;
  const [owned, inTier] = [servicesWith(graph, "owner", owner), servicesWith(graph, "tier", tier)];
  const matches = (service: string): boolean => (owned?.has(service) ?? true) && (inTier?.has(service) ?? true);
  return (id) => (id.startsWith("exp:") ? servicesOfExperiments(graph).get(id)?.some(matches) === true : matches(id));
}

function servicesWith(graph: Graph, attr: keyof OwnerAndTier, typed: string | undefined): Set<string> | undefined {
  if (typed === undefined) return undefined;
  const byValue = servicesByAttr(graph)[attr];
  if (byValue.size === 0) {
    throw new ChaosGraphError(
      `Unknown ${attr} "${shorten(typed, 80)}". No service has one: declare it in the topology.`,
    );
  }
  const names = byValue.has(typed)
    ? [typed]
    : typed.split(",").map((name) => oneOf(attr, name.trim(), [...byValue.keys()]));
  return new Set(names.flatMap((name) => byValue.get(name)?.map(({ id }) => id) ?? []));
}

const servicesByAttr = derived((graph: Graph) => {
  const by = (attr: string) =>
    indexBy(graph.ofKind("service"), ({ attrs }) => (typeof attrs[attr] === "string" ? [attrs[attr]] : []));
  return { owner: by("owner"), tier: by("tier") };
});

const servicesOfExperiments = derived((graph: Graph): ReadonlyMap<string, readonly string[]> => {
  const byExperiment = indexBy(graph.series, ({ outline }) => [outline.experiment]);
  return new Map(
    [...byExperiment].map(([id, series]) => [
      id,
      [...new Set(series.flatMap(({ outline }) => servicesConcerned(outline)))],
    ]),
  );
});

/** The services or experiments that belong, or all of them when nothing narrows. */
export function narrowed<Item extends string | { readonly id: string }>(
  items: readonly Item[],
  belongs: Belongs | undefined,
): readonly Item[] {
  return belongs ? items.filter((item) => belongs(typeof item === "string" ? item : item.id)) : items;
}
