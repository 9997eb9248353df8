import { concatMap, tally } from "../base/collections.ts";
import type { Acceptance, Policy, Rule } from "../model/policy.ts";
import { SERVICE_STATES, type ServiceState } from "../model/states.ts";
import { FINDING_OUTCOMES, Gate, type GateOptions, type ListedFinding, outcomeOfFinding } from "../state/gate/gate.ts";
import { type Belongs, narrowed } from "../state/ownership.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { servicesInScope, stateOfService } from "../state/service-state.ts";
import { dependenciesOf } from "../view/dependency-graph.ts";
import { servicesByDependents } from "./coverage.ts";

/** A check of `db` also covers a broken `db.shop` that the topology lacks, since that may be the same service. */
function withBrokenNamesakes(scoped: ScopedRuns, services: readonly string[]): string[] {
  const { aliases } = scoped.graph;
  const chosen = new Set(services);
  const isBroken = (id: string): boolean => stateOfService(scoped, id).state === "broke";
  const namesakes = [
    ...concatMap(services, (id) => aliases.namesakesOf(id)).filter(isBroken),
    ...servicesInScope(scoped).filter(
      (id) => isBroken(id) && aliases.namesakesOf(id).some((other) => chosen.has(other)),
    ),
  ];
  return [...new Set([...services, ...namesakes])];
}

/** The broken services outside `services` on which one of them depends directly. */
function brokenDependencies(scoped: ScopedRuns, services: readonly string[]): string[] {
  const { needs } = dependenciesOf(scoped.graph);
  const chosen = new Set(services);
  const needed = new Set(services.flatMap((id) => needs.get(id) ?? []));
  return [...needed].filter((id) => !chosen.has(id) && stateOfService(scoped, id).state === "broke");
}

export interface GateQuestion extends GateOptions {
  /** By default, all. */
  readonly named?: readonly string[];
  readonly belongs: Belongs | undefined;
}

/** The gate's result for some services, which `check` and the report both show. */
export interface GateResult {
  readonly passed: boolean;
  /** Those that were checked. With none, the gate fails. */
  readonly services: readonly string[];
  readonly states: Record<ServiceState, number>;
  readonly findings: readonly ListedFinding[];
  /** Having no service to check counts as one failing finding. */
  readonly counts: Record<(typeof FINDING_OUTCOMES)[number], number>;
  /** The rules that apply to one of the services. */
  readonly rules: readonly Rule[];
  readonly hasRules: boolean;
  readonly accepted: readonly Acceptance[];
  /** Worst first. Under rules, only those that have a finding. */
  readonly notPassed: readonly string[];
  /** Broken dependencies that a narrowed check leaves out. */
  readonly brokenOutside: readonly string[];
}

export function checkGate(
  scoped: ScopedRuns,
  policy: Policy,
  { named, belongs, ...options }: GateQuestion,
): GateResult {
  const gate = new Gate(scoped, policy, options);
  const isNarrowed = Boolean(named ?? belongs);
  const asked = narrowed(named ?? servicesByDependents(scoped), belongs);
  const services = isNarrowed ? withBrokenNamesakes(scoped, asked) : asked;
  const findings = gate.findings(services, isNarrowed);
  const counts = tally(FINDING_OUTCOMES, findings.map(outcomeOfFinding));
  if (services.length === 0) counts.failing++;
  const [withFinding, covering] = [new Set<string | undefined>(), new Set<Acceptance>()];
  for (const { service, merged, acceptance } of findings) {
    withFinding.add(service);
    if (merged) for (const part of merged) withFinding.add(part.service);
    if (acceptance) covering.add(acceptance);
  }
  const states = services.map((id) => stateOfService(scoped, id).state);
  const isListed = (id: string): boolean => policy.rules.length === 0 || withFinding.has(id);
  return {
    passed: counts.failing === 0,
    services,
    states: tally(SERVICE_STATES, states),
    findings,
    counts,
    rules: gate.rules(services),
    hasRules: gate.hasRules,
    accepted: [...new Set([...covering, ...gate.acceptances(services)])],
    notPassed: concatMap(SERVICE_STATES, (state) =>
      state === "passed" ? [] : services.filter((id, at) => states[at] === state && isListed(id)),
    ),
    brokenOutside: isNarrowed ? brokenDependencies(scoped, services) : [],
  };
}
