import { shorten } from "../base/text.ts";
import { nameOf } from "../model/graph.ts";
import { runsOfTrack } from "../state/breaks.ts";
import { buildsOf, mainBuilds } from "../state/builds.ts";
import { openerOf } from "../state/experiment-state.ts";
import { passed, type ScopedRuns } from "../state/scope.ts";
import { lastOfAll, type RunRef, seriesOf } from "../view/series.ts";
import { clauses } from "./lists.ts";
import { buildInWords } from "./wording.ts";

/** `broke on checkout 1.6.0; last passed on 1.5.0`, for the break in which a failure is open. Builds that stayed are left out. */
export function buildChangeInWords(scoped: ScopedRuns, failure: RunRef): string | undefined {
  const opened = openerOf(scoped, failure);
  const atFirst = buildsOf(scoped.graph, opened.key);
  const since = mainBuilds(scoped.graph, failure).filter(([service, version]) => atFirst.get(service) !== version);
  return clauses(openingInWords(scoped, opened), since.length > 0 && `failed again on ${inWords(since)}`) || undefined;
}

function openingInWords(scoped: ScopedRuns, opened: RunRef): string | undefined {
  const builds = mainBuilds(scoped.graph, opened);
  if (builds.length === 0) return undefined;
  const pass = lastOfAll(seriesOf(runsOfTrack(scoped, opened).filter(passed)), opened.key);
  const before = pass ? buildsOf(scoped.graph, pass.key) : new Map<string, string>();
  const changed = builds.filter(([service, version]) => (before.get(service) ?? version) !== version);
  const hadPassed = builds.every(([service]) => before.has(service)) ? ", on which it had passed before" : "";
  if (changed.length === 0) return `broke on ${inWords(builds)}${hadPassed}`;
  const earlier = changed.map(([service]) => [service, before.get(service) ?? ""] as const);
  const versions = earlier.length === 1 ? shorten(earlier[0]?.[1] ?? "", 60) : inWords(earlier);
  return `broke on ${inWords(changed)}; last passed on ${versions}`;
}

function inWords(builds: readonly (readonly [service: string, version: string])[]): string {
  return builds.map(([service, version]) => buildInWords(nameOf(service), version)).join(", ");
}
