import type { GraphNode } from "../model/graph.ts";
import { compareText } from "../model/text.ts";
import { dependenciesOf, distances } from "./dependencies.ts";
import { derived, indexBy } from "./derived.ts";
import { type Estate, servicesAimedAt, servicesHit } from "./estate.ts";
import { type ServiceState, standingOf, urgencyOf } from "./standing.ts";

export interface Affected {
  readonly id: string;
  readonly distance: number;
  readonly state: ServiceState;
}

/** The services that a node hits and all that depend on them: nearest first, then worst first. */
export function blastRadius(estate: Estate, node: GraphNode, depth?: number): Affected[] {
  const reached = distances(hitBy(estate, node), dependenciesOf(estate.graph).neededBy, depth);
  const affected: Affected[] = [];
  for (const [id, distance] of reached) affected.push({ id, distance, state: standingOf(estate, id).state });
  return affected.sort(
    (a, b) => a.distance - b.distance || urgencyOf(a.state) - urgencyOf(b.state) || compareText(a.id, b.id),
  );
}

/** An experiment hits what it aims at. A fault or a run hits only where it was applied. */
function hitBy(estate: Estate, { id, kind }: GraphNode): readonly string[] {
  if (kind === "service") return [id];
  const run = estate.graph.run(id);
  if (run) return servicesHit(run.series.outline);
  const outlines = outlinesAt(estate).get(id) ?? [];
  if (kind === "experiment") return outlines.flatMap(servicesAimedAt);
  return outlines
    .flatMap(({ injections }) => injections)
    .flatMap(({ fault, applied, hits }) => (applied && fault === id ? hits.map(({ service }) => service) : []));
}

const outlinesAt = derived((estate: Estate) =>
  indexBy(
    estate.latest.map(({ series }) => series.outline),
    ({ experiment, injections }) => new Set([experiment, ...injections.map(({ fault }) => fault)]),
  ),
);
