import { shorten } from "../base/text.ts";
import { fitsWildcard } from "../base/wildcard.ts";
import { idOf, nameOf } from "../model/graph.ts";
import type { Policy } from "../model/policy.ts";
import { NO_POLICY } from "../model/policy.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { servicesInScope } from "../state/service-state.ts";
import { namesService, waiverFor, waiverHolds } from "../state/waivers.ts";
import { findingsFor, gateFor, selects } from "./check.ts";

/** The entries of a policy that match nothing in a store, or have expired. Each is most likely a slip. */
export function policyWarnings(scoped: ScopedRuns, { rules, waivers, controls }: Policy): string[] {
  const { graph } = scoped;
  const services = servicesInScope(scoped);
  const titles = graph.ofKind("experiment").map(({ id }) => nameOf(id));
  const environments = new Set(graph.series.map(({ outline }) => outline.environment));
  const unknownService = (pattern?: string): string | false =>
    pattern !== undefined &&
    !services.some((id) => namesService(graph, pattern, id)) &&
    `no service is called "${pattern}"`;
  const unknownTitle = (pattern?: string): string | false =>
    pattern !== undefined &&
    !titles.some((title) => fitsWildcard(nameOf(graph.aliases.experiment(idOf("experiment", pattern))), title)) &&
    `no experiment is called "${pattern}"`;
  const unknownEnvironment = (name?: string): string | false =>
    name !== undefined && !environments.has(name) && `no run has the environment "${name}"`;
  const at = (line: number, ...problems: (string | false)[]): string[] =>
    problems.flatMap((problem) => (problem ? `line ${line}: ${shorten(problem, 200)}.` : []));

  const now = scoped.scope.asOf ?? BigInt(Date.now()) * 1_000_000n;
  const gate = gateFor(scoped, { ...NO_POLICY, rules });
  const findings = waivers.length > 0 ? findingsFor(gate, services, true) : [];
  return [
    ...rules.flatMap((rule) => {
      const selectsNone = !services.some((id) => selects(graph, rule, id)) && "this rule selects no service";
      return at(
        rule.line,
        ...(selectsNone ? [selectsNone] : (rule.services ?? []).map(unknownService)),
        unknownEnvironment(rule.environment),
      );
    }),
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
    ...controls.flatMap(({ line, experiments }) => at(line, ...experiments.map(unknownTitle))),
  ];
}
