import { shorten } from "../base/text.ts";
import { currentTime } from "../base/time.ts";
import { fitsWildcard } from "../base/wildcard.ts";
import { idOf, nameOf } from "../model/graph.ts";
import { isSameEnvironment } from "../model/outline.ts";
import { NO_POLICY, type Policy } from "../model/policy.ts";
import { Gate, partsOf } from "../state/gate/gate.ts";
import { namesService } from "../state/gate/rules.ts";
import { waiverFor, waiverHolds } from "../state/gate/waivers.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { servicesInScope } from "../state/service-state.ts";
import { environmentsOf } from "../view/lookup.ts";

/** The waivers, acceptances and controls of a policy that match nothing in a store, or have expired. Each is most likely a slip. */
export function policyWarnings(
  scoped: ScopedRuns,
  { rules, waivers, acceptances, controls }: Policy,
  clock = currentTime(),
): string[] {
  const { graph } = scoped;
  const services = servicesInScope(scoped);
  const titles = graph.ofKind("experiment").map(({ id }) => nameOf(id));
  const unknownService = (pattern?: string): string | false =>
    pattern !== undefined &&
    !services.some((id) => namesService(graph, pattern, id)) &&
    `no service is called "${pattern}"`;
  const unknownTitle = (pattern?: string): string | false =>
    pattern !== undefined &&
    !titles.some((title) => fitsWildcard(nameOf(graph.aliases.experiment(idOf("experiment", pattern))), title)) &&
    `no experiment is called "${pattern}"`;
  const unknownEnvironment = (name?: string): string | false =>
    name !== undefined &&
    !environmentsOf(graph).some((one) => isSameEnvironment(one, name)) &&
    `no run has the environment "${name}"`;
  const at = (line: number, ...problems: (string | false)[]): string[] =>
    problems.flatMap((problem) => (problem ? `line ${line}: ${shorten(problem, 200)}.` : []));

  const now = scoped.scope.asOf ?? clock;
  const gate = new Gate(scoped, { ...NO_POLICY, rules }, { now });
  const findings = waivers.length > 0 ? gate.findings(services, false).flatMap(partsOf) : [];
  return [
    ...waivers.flatMap((waiver) =>
      at(
        waiver.line,
        unknownService(waiver.service) ||
          unknownTitle(waiver.experiment) ||
          unknownEnvironment(waiver.environment) ||
          (!waiverHolds(waiver, now) && `this waiver expired on ${waiver.until}`) ||
          (!findings.some((finding) => waiverFor(finding, [waiver])) && "this waiver matches no finding"),
      ),
    ),
    ...acceptances.flatMap(({ line, service, dependency }) =>
      at(line, unknownService(service), unknownService(dependency)),
    ),
    ...controls.flatMap(({ line, experiments }) => at(line, ...experiments.map(unknownTitle))),
  ];
}
