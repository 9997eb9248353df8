import { derived } from "../base/cache.ts";
import { indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { GraphNode } from "../model/graph.ts";
import type { ServiceState } from "../model/states.ts";
import { type ScopedRuns, servicesAimedAt, servicesHit } from "../state/scope.ts";
import { stateOfService, urgencyOf } from "../state/service-state.ts";
import { dependenciesOf, distances } from "../view/dependency-graph.ts";

export interface Affected {
  readonly id: string;
  readonly distance: number;
  readonly state: ServiceState;
}

/** The services that a node hits and all that depend on them: nearest first, then worst first. */
export function servicesAffected(scoped: ScopedRuns, node: GraphNode, depth?: number): Affected[] {
  const reached = distances(hitBy(scoped, node), dependenciesOf(scoped.graph).neededBy, depth);
  const affected: Affected[] = [];
  for (const [id, distance] of reached) affected.push({ id, distance, state: stateOfService(scoped, id).state });
  return affected.sort(
    (a, b) => a.distance - b.distance || urgencyOf(a.state) - urgencyOf(b.state) || compareText(a.id, b.id),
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
