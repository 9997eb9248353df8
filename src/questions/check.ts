import { BoundedCache, derived } from "../base/cache.ts";
import { firstOfEach } from "../base/collections.ts";
import { NS_PER_SECOND } from "../base/time.ts";
import type { Policy, Rule, Waiver } from "../model/policy.ts";
import type { Finding } from "../state/findings.ts";
import {
  breakFindings,
  FINDING_KINDS,
  identityOf,
  ruleFindings,
  unattributedBreaks,
  withBreaksBehind,
} from "../state/findings.ts";
import { isKnown, wasClearedSince } from "../state/known-findings.ts";
import { runsInScope, type Scope, type ScopedRuns, servicesConcerned } from "../state/scope.ts";
import { servicesInScope, stateOfService } from "../state/service-state.ts";
import { namesService, waiverFor, waiverHolds } from "../state/waivers.ts";
import { dependenciesOf } from "../view/dependency-graph.ts";
import type { Graph } from "../view/graph.ts";
import { trackKey } from "../view/place.ts";
import type { RunRef } from "../view/series.ts";

/** A finding, and whether the gate lets it through. */
export interface JudgedFinding extends Finding {
  /** The waiver that covers it, or that last did. */
  readonly waiver?: Waiver;
  readonly waived: boolean;
  /** It was already there on the date given as the baseline. */
  readonly known: boolean;
}

export function fails({ waived, known }: JudgedFinding): boolean {
  return !waived && !known;
}

export function selects(graph: Graph, { services, owner, tier }: Rule, service: string): boolean {
  const { attrs } = graph.nodes.get(service) ?? {};
  const has = (values: readonly string[] | undefined, attr: string): boolean =>
    values?.some((value) => value === attrs?.[attr]) ?? true;
  return (
    has(owner, "owner") &&
    has(tier, "tier") &&
    (services?.some((pattern) => namesService(graph, pattern, service)) ?? true)
  );
}

/** Adds what broke under one of these names in a namespace that the topology lacks, since it may be the same service. */
export function withBrokenNamesakes(scoped: ScopedRuns, services: readonly string[]): string[] {
  const { aliases } = scoped.graph;
  const chosen = new Set(services);
  const namesakes = [
    ...services.flatMap((id) => aliases.namesakesOf(id)),
    ...servicesInScope(scoped).filter((id) => aliases.namesakesOf(id).some((other) => chosen.has(other))),
  ];
  return [...new Set([...services, ...namesakes.filter((id) => stateOfService(scoped, id).state === "broke")])];
}

/** The broken services outside `services` on which one of them depends directly. */
export function brokenDependencies(scoped: ScopedRuns, services: readonly string[]): string[] {
  const { needs } = dependenciesOf(scoped.graph);
  const chosen = new Set(services);
  const needed = new Set(services.flatMap((id) => needs.get(id) ?? []));
  return [...needed].filter((id) => !chosen.has(id) && stateOfService(scoped, id).state === "broke");
}

/** A policy held against the runs in a scope. */
export class Gate {
  /** Whether a rule selects any service in this environment. If none does, the policy counts as having no rule. */
  readonly hasRules: boolean;
  readonly #scoped: ScopedRuns;
  readonly #policy: Policy;
  readonly #now: bigint;
  readonly #baseline: Gate | undefined;
  readonly #ruleScopes = new Map<Rule, ScopedRuns>();
  readonly #judged = new Map<string | undefined, readonly JudgedFinding[]>();

  constructor(scoped: ScopedRuns, policy: Policy, now: bigint, baseline?: bigint) {
    this.#scoped = scoped;
    this.#policy = policy;
    this.#now = now;
    const { graph, scope } = scoped;
    this.#baseline =
      baseline === undefined ? undefined : new Gate(runsInScope(graph, { ...scope, asOf: baseline }), policy, baseline);
    const nameOf = ({ environment, maxAgeDays }: Scope): string => JSON.stringify([environment, maxAgeDays]);
    const scopes = new Map([[nameOf(scope), scoped]]);
    for (const rule of policy.rules) {
      const environment = scope.environment ?? rule.environment;
      if ((rule.environment ?? environment) !== environment) continue;
      const own = { asOf: scope.asOf, environment, maxAgeDays: rule.max_age_days ?? scope.maxAgeDays };
      const runs = scopes.get(nameOf(own)) ?? runsInScope(graph, own);
      scopes.set(nameOf(own), runs);
      this.#ruleScopes.set(rule, runs);
    }
    this.hasRules = this.#ruleScopes.size > 0 && servicesInScope(scoped).some((id) => this.rulesFor(id).length > 0);
  }

  /** The rules that apply to a service in this scope. */
  rulesFor(service: string): Rule[] {
    return [...this.#ruleScopes.keys()].filter((rule) => selects(this.#scoped.graph, rule, service));
  }

  /** Those of a service or, without one, the breaks that name none. */
  findingsOf(service?: string): readonly JudgedFinding[] {
    const judged = this.#judged.get(service) ?? this.#judge(service);
    this.#judged.set(service, judged);
    return judged;
  }

  #judge(service: string | undefined): JudgedFinding[] {
    const earlier = (this.#baseline ? this.#baseline.#find(service) : [])
      .flatMap(withBreaksBehind)
      .filter((one) => !wasClearedSince(one, this.#scoped));
    const judge = (finding: Finding): JudgedFinding => {
      const waiver = waiverFor(finding, this.#policy.waivers);
      const waived = waiver !== undefined && waiverHolds(waiver, this.#now);
      return { waiver, waived, known: isKnown(finding, earlier), ...finding };
    };
    return this.#find(service).map((finding) => {
      const judged = judge(finding);
      // The newest break must not carry an older one through the gate.
      return fails(judged) ? judged : (withBreaksBehind(finding).slice(1).map(judge).find(fails) ?? judged);
    });
  }

  #find(service: string | undefined): Finding[] {
    if (service === undefined) return unattributedBreaks(this.#scoped);
    const breaks = breakFindings(this.#scoped, service);
    if (this.hasRules) {
      const unmet = this.rulesFor(service).flatMap((rule) =>
        ruleFindings(this.#ruleScopes.get(rule) ?? this.#scoped, service, rule),
      );
      return [...breaks, ...firstOfEach(unmet, identityOf)];
    }
    // A service that is only watched is here for its break alone.
    const isOnlyWatched = breaks.length > 0 && !this.#scoped.services.includes(service);
    return isOnlyWatched ? breaks : [...breaks, ...ruleFindings(this.#scoped, service)];
  }
}

const gates = derived((_: ScopedRuns) => derived((_: Policy) => new BoundedCache<Gate>(4)));

/** Without `as_of`, the same object for a minute: a rule's own age limit, or a waiver, may lapse with no write. */
export function gateFor(scoped: ScopedRuns, policy: Policy, baseline?: bigint): Gate {
  const now = scoped.scope.asOf ?? BigInt(Math.floor(Date.now() / 60_000)) * 60n * NS_PER_SECOND;
  return gates(scoped)(policy).remember(`${now} ${baseline}`, () => new Gate(scoped, policy, now, baseline));
}

/** Of each experiment's last run in each place, those whose rollback failed. With `services`, only those that concern one. */
export function failedRollbacks(scoped: ScopedRuns, services?: readonly string[]): readonly RunRef[] {
  const concerns = ({ series: { outline } }: RunRef): boolean =>
    servicesConcerned(outline).some((id) => services?.includes(id));
  return services ? allFailedRollbacks(scoped).filter(concerns) : allFailedRollbacks(scoped);
}

const allFailedRollbacks = derived((scoped: ScopedRuns): readonly RunRef[] =>
  firstOfEach(scoped.counted, ({ series }) => trackKey(series.outline)).filter(
    ({ series }) => series.outline.failed_rollbacks,
  ),
);

/** Those that fail the gate first, then by kind, each in the order of `services`. */
export function findingsFor(gate: Gate, services: readonly string[], withUnattributed: boolean): JudgedFinding[] {
  const all = [
    ...services.flatMap((service) => gate.findingsOf(service)),
    ...(withUnattributed ? gate.findingsOf() : []),
  ];
  const rank = (finding: JudgedFinding): number =>
    (fails(finding) ? 0 : FINDING_KINDS.length) + FINDING_KINDS.indexOf(finding.kind);
  return all.sort((a, b) => rank(a) - rank(b));
}
