import { derived } from "../base/cache.ts";
import { concatMap, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { GraphNode } from "../model/graph.ts";
import type { Category } from "../model/run.ts";
import { type BreakRole, PROOF_STATES, type ProofState, type ServiceState } from "../model/states.ts";
import { proofsOf, provedWatchers, stateOfPair } from "../state/proofs.ts";
import { type ScopedRuns, servicesAimedAt, servicesHit } from "../state/scope.ts";
import { brokeAs, stateOfService, urgencyOf } from "../state/service-state.ts";
import { dependenciesOf, distances } from "../view/dependency-graph.ts";

export interface Affected {
  readonly id: string;
  readonly state: ServiceState;
  readonly broke_as?: BreakRole | undefined;
  /** The state of its pair with the service hit. Those that were hit have none. */
  readonly impact?: ProofState;
  /** It is `recovered` only because no check ran while the fault lasted. */
  readonly checked?: "after" | undefined;
  /** The categories of fault that showed that impact. */
  readonly categories?: Category[] | undefined;
}

export interface BlastRadius {
  /** The services hit and all that depend on them: nearest first, then worst first. */
  readonly services: readonly (Affected & { readonly distance: number })[];
  /** Those that suffered although the topology has no path from them. */
  readonly undeclared: readonly Affected[];
}

export function blastRadiusOf(scoped: ScopedRuns, node: GraphNode, depth?: number): BlastRadius {
  const { neededBy } = dependenciesOf(scoped.graph);
  const hit = [...new Set(hitBy(scoped, node))];
  const dependents = new Map(hit.map((id) => [id, distances([id], neededBy)]));
  const affected = <Distance extends number | undefined>(
    id: string,
    distance: Distance,
  ): Affected & { distance: Distance } => {
    const shown = stateOfService(scoped, id);
    const [state, broke_as] = [shown.state, brokeAs(shown)];
    if (dependents.has(id)) return { id, state, broke_as, distance };
    const [worst = []] = concatMap(hit, (to) => {
      const proofs = proofsOf(scoped, id, to);
      if (dependents.get(to)?.has(id)) return [proofs];
      const fallen = proofs.filter(({ fell }) => fell);
      return fallen.length > 0 ? [fallen] : [];
    }).sort((a, b) => severityOfImpact(stateOfPair(a)) - severityOfImpact(stateOfPair(b)));
    const impact = stateOfPair(worst);
    const shownBy = worst.filter((proof) => proof.state === impact);
    const checked = impact === "recovered" && !shownBy.some(({ fell }) => fell) ? "after" : undefined;
    const categories = shownBy[0] && shownBy.map(({ category }) => category);
    return { id, state, broke_as, impact, checked, categories, distance };
  };
  const watchers = new Set(hit.flatMap((id) => provedWatchers(scoped, id)));
  return {
    services: [...distances(hit, neededBy, depth)]
      .map(([id, distance]) => affected(id, distance))
      .sort((a, b) => a.distance - b.distance || worstFirst(a, b)),
    undeclared: [...watchers]
      .filter((id) => !hit.some((one) => dependents.get(one)?.has(id)))
      .map((id) => affected(id, undefined))
      .filter(({ impact }) => impact !== "unproven")
      .sort(worstFirst),
  };
}

function severityOfImpact(impact: ProofState = "unproven"): number {
  return PROOF_STATES.indexOf(impact);
}

function worstFirst(a: Affected, b: Affected): number {
  return (
    urgencyOf(a.state) - urgencyOf(b.state) ||
    severityOfImpact(a.impact) - severityOfImpact(b.impact) ||
    compareText(a.id, b.id)
  );
}

/** An experiment hits what it aims at. A fault or a run hits only where it was applied. */
function hitBy(scoped: ScopedRuns, { id, kind }: GraphNode): readonly string[] {
  if (kind === "service") return [id];
  const run = scoped.graph.run(id);
  if (run) return servicesHit(run.series.outline);
  const outlines = outlinesAt(scoped).get(id) ?? [];
  if (kind === "experiment") return outlines.flatMap(servicesAimedAt);
  return outlines
    .flatMap(({ injections }) => injections)
    .flatMap(({ fault, applied, hits }) => (applied && fault === id ? hits.map(({ service }) => service) : []));
}

const outlinesAt = derived((scoped: ScopedRuns) =>
  indexBy(
    scoped.latest.map(({ series }) => series.outline),
    ({ experiment, injections }) => new Set([experiment, ...injections.map(({ fault }) => fault)]),
  ),
);
