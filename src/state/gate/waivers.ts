import { formatTime } from "../../base/time.ts";
import { fitsWildcard } from "../../base/wildcard.ts";
import { idOf, nameOf } from "../../model/graph.ts";
import { faultsBefore, type Injection, isSameEnvironment, judgedFaults } from "../../model/outline.ts";
import type { Acceptance, Waiver } from "../../model/policy.ts";
import type { Category } from "../../model/run.ts";
import { dependenciesOf, distances } from "../../view/dependency-graph.ts";
import type { Graph } from "../../view/graph.ts";
import { servicesFailed } from "../../view/watch-rows.ts";
import { servicesAimedAt } from "../scope.ts";
import { appliedTo } from "../service-state.ts";
import { failedChecks } from "../strength.ts";
import type { Finding } from "./findings.ts";
import { namesService } from "./rules.ts";

/** Of the waivers that fit a finding, the one that holds longest. It may have expired. */
export function waiverFor(finding: Finding, waivers: readonly Waiver[]): Waiver | undefined {
  let longest: Waiver | undefined;
  for (const waiver of waivers)
    if (waiver.until > (longest?.until ?? "") && fitsFinding(waiver, finding)) longest = waiver;
  return longest;
}

/** A waiver holds to the end of its day, in UTC. */
export function waiverHolds(waiver: Waiver, time: bigint): boolean {
  return formatTime(time).slice(0, 10) <= waiver.until;
}

/** A waiver that is narrowed covers only what is known to lie within it. */
function fitsFinding({ service, experiment, category, environment, rule }: Waiver, finding: Finding): boolean {
  const { graph, scope } = finding.scoped;
  const outline = finding.run?.series.outline;
  const services =
    outline && finding.kind === "rollback_failed" ? servicesAimedAt(outline) : [finding.service ?? []].flat();
  const title = experiment && nameOf(graph.aliases.experiment(idOf("experiment", experiment)));
  const categories = finding.category ? [finding.category] : faultsBehind(finding).map((fault) => fault.category);
  const where = finding.kind === "rule" ? finding.rule?.environment : (scope.environment ?? outline?.environment);
  return (
    (rule === undefined || rule === finding.rule?.name) &&
    (service === undefined || services.some((id) => namesService(graph, service, id))) &&
    (title === undefined || (outline !== undefined && fitsWildcard(title, nameOf(outline.experiment)))) &&
    (environment === undefined || isSameEnvironment(environment, where)) &&
    (category === undefined || (categories.length > 0 && categories.every((one) => one === category)))
  );
}

function faultsBehind({ kind, run, check, service }: Finding): readonly Injection[] {
  if (!run) return [];
  const { outline } = run.series;
  if (check) return faultsBefore(outline, check);
  if (kind === "rollback_failed") return outline.injections;
  return service === undefined ? judgedFaults(outline) : appliedTo(service, run);
}

/** The acceptances in which a service is the one that depends. */
export function acceptancesOf(graph: Graph, acceptances: readonly Acceptance[], service: string): Acceptance[] {
  return acceptances.filter((one) => namesService(graph, one.service, service));
}

/** The acceptance under which `from` need not survive a fault of that category on `to`. */
export function acceptanceOfPair(
  graph: Graph,
  acceptances: readonly Acceptance[],
  { from, to, category }: { from: string; to: string; category?: Category },
): Acceptance | undefined {
  return acceptancesOf(graph, acceptances, from).find((one) => isAbout(graph, one, to, category ? [category] : []));
}

function isAbout(
  graph: Graph,
  { dependency, categories }: Acceptance,
  to: string,
  faults: readonly Category[],
): boolean {
  return namesService(graph, dependency, to) && faults.every((category) => categories?.includes(category) ?? true);
}

/**
 * An acceptance covers a failure in which only its dependency was hit, and each service that fell is that dependency,
 * accepts it, or depends on one that does. A failed check that names no service may have been any service's.
 */
export function acceptanceFor(
  { kind, run, scoped: { graph } }: Finding,
  acceptances: readonly Acceptance[],
): Acceptance | undefined {
  if (kind !== "broke" || !run || acceptances.length === 0) return undefined;
  const { outline } = run.series;
  const [faults, checks] = [judgedFaults(outline), failedChecks(outline)];
  const [hit, other] = new Set(
    faults.flatMap(({ hits }) => (hits.length > 0 ? hits.map(({ service }) => service) : "")),
  );
  if (!hit || other !== undefined || checks.length === 0 || checks.some(({ services }) => services.length === 0))
    return undefined;
  const categories = faults.map(({ category }) => category);
  const fitting = acceptances.filter((one) => isAbout(graph, one, hit, categories));
  const covering = servicesFailed(outline).map((fallen) => {
    if (fallen === hit) return fitting[0];
    const reached = [...distances([fallen], dependenciesOf(graph).needs).keys()];
    return reached.flatMap((service) => acceptancesOf(graph, fitting, service))[0];
  });
  return covering.every(Boolean) ? covering[0] : undefined;
}
