import { compareText } from "../base/text.ts";
import { formatTime } from "../base/time.ts";
import { fitsWildcard } from "../base/wildcard.ts";
import { idOf, nameOf } from "../model/graph.ts";
import type { Injection } from "../model/outline.ts";
import { faultsBefore } from "../model/outline.ts";
import type { Waiver } from "../model/policy.ts";
import type { Graph } from "../view/graph.ts";
import type { Finding } from "./findings.ts";
import { judgedFaults } from "./repeats.ts";
import { appliedTo } from "./service-state.ts";

/** Of the waivers that fit a finding, the one that holds longest. It may have expired. */
export function waiverFor(finding: Finding, waivers: readonly Waiver[]): Waiver | undefined {
  return waivers.filter((waiver) => fitsFinding(waiver, finding)).sort((a, b) => compareText(b.until, a.until))[0];
}

/** A waiver holds to the end of its day, in UTC. */
export function waiverHolds(waiver: Waiver, time: bigint): boolean {
  return formatTime(time).slice(0, 10) <= waiver.until;
}

/** A waiver that is narrowed covers only what is known to lie within it. */
function fitsFinding({ service, experiment, category, environment }: Waiver, finding: Finding): boolean {
  const { aliases } = finding.scoped.graph;
  const outline = finding.run?.series.outline;
  if (service !== undefined && !(finding.service && namesService(finding.scoped.graph, service, finding.service)))
    return false;
  const title = experiment && nameOf(aliases.experiment(idOf("experiment", experiment)));
  if (title !== undefined && !(outline && fitsWildcard(title, nameOf(outline.experiment)))) return false;
  if (environment !== undefined && environment !== (finding.scoped.scope.environment ?? outline?.environment))
    return false;
  const categories = finding.category ? [finding.category] : faultsBehind(finding).map((fault) => fault.category);
  return category === undefined || (categories.length > 0 && categories.every((one) => one === category));
}

function faultsBehind({ run, check, service }: Finding): Injection[] {
  if (!run) return [];
  if (check) return faultsBefore(run.series.outline, check);
  return service === undefined ? judgedFaults(run.series.outline) : appliedTo(service, run);
}

/** Whether a policy's name or pattern stands for a service. A plain name may be one of its aliases. */
export function namesService({ aliases }: Graph, pattern: string, service: string): boolean {
  return pattern.includes("*")
    ? fitsWildcard(pattern, nameOf(service))
    : aliases.service({ service: idOf("service", pattern) }) === service;
}
