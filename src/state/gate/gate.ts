import { append, concatMap, indexBy } from "../../base/collections.ts";
import { compareText } from "../../base/text.ts";
import { currentTime } from "../../base/time.ts";
import { isSameEnvironment } from "../../model/outline.ts";
import type { Acceptance, Policy, Rule, Waiver } from "../../model/policy.ts";
import type { RunKey } from "../../model/run-key.ts";
import type { Build } from "../builds.ts";
import { freshnessLine, runsInScope, type ScopedRuns, servicesConcerned } from "../scope.ts";
import { serviceSetOf, servicesInScope } from "../service-state.ts";
import { type Demand, demandOf, demandsOf } from "./demands.ts";
import { breakFindings, FINDING_KINDS, type Finding, rollbackFindings, ruleFindings } from "./findings.ts";
import { isKnown } from "./known-findings.ts";
import { breaksOfBuild } from "./on-build.ts";
import { addUnmet, type Judging } from "./requirements.ts";
import { selectionOf } from "./rules.ts";
import { acceptanceFor, acceptancesOf, waiverFor, waiverHolds } from "./waivers.ts";

/** A finding, and whether the gate lets it through. */
export interface JudgedFinding extends Finding {
  /** The waiver that covers it, or that last did. */
  readonly waiver?: Waiver;
  readonly waived?: boolean;
  /** For a break: the accepted dependency that covers it. */
  readonly acceptance?: Acceptance;
  /** It was already there on the date given as the baseline. */
  readonly known?: boolean;
}

/** A finding as the gate lists it. */
export interface ListedFinding extends JudgedFinding {
  /** Those about the same thing that it stands for: for a break, one for each other service and failed run. */
  readonly merged?: readonly JudgedFinding[];
}

/** A listed finding and those that were merged into it. */
export function partsOf(finding: ListedFinding): readonly JudgedFinding[] {
  return finding.merged ? [finding, ...finding.merged] : [finding];
}

export function fails({ waived, acceptance, known }: JudgedFinding): boolean {
  return !waived && !acceptance && !known;
}

export const FINDING_OUTCOMES = ["failing", "waived", "accepted", "known"] as const;

export function outcomeOfFinding({ waived, acceptance, known }: JudgedFinding): (typeof FINDING_OUTCOMES)[number] {
  return acceptance ? "accepted" : waived ? "waived" : known ? "known" : "failing";
}

export interface GateOptions {
  /** What has been open ever since this nanosecond, and is no worse, is let through. */
  readonly baseline?: bigint | undefined;
  /** For these services, only passes on these builds count. */
  readonly builds?: readonly Build[];
  /** The moment of the call, to which ages and waivers are counted unless the scope has a date. */
  readonly now?: bigint;
}

/** The runs that can meet a requirement, and how recent they must be. */
type Admissible = Pick<Judging, "scoped" | "freshFrom">;

/** A policy held against the runs in a scope. */
export class Gate {
  /** Whether a rule selects any service in this environment. If none does, the policy counts as having no rule. */
  readonly hasRules: boolean;
  readonly #scoped: ScopedRuns;
  readonly #policy: Policy;
  readonly #builds: ReadonlyMap<string | undefined, Build>;
  readonly #now: bigint;
  readonly #baseline: Gate | undefined;
  /** The rules of this environment. */
  readonly #rules = new Map<Rule | undefined, Admissible>();
  readonly #withoutRule: Admissible;
  /** What the policy asks of a service, by the rules of other environments too. */
  readonly #demandsOn: (service: string) => readonly Demand[];
  /** The runs whose breaks count: this environment's, and those that have none and so may have been in any. */
  readonly #withBadNews: readonly ScopedRuns[];

  constructor(scoped: ScopedRuns, policy: Policy, { baseline, builds = [], now = currentTime() }: GateOptions = {}) {
    const { graph, scope } = scoped;
    this.#scoped = scoped;
    this.#policy = policy;
    this.#builds = new Map(builds.toReversed().map((build) => [build.service, build]));
    this.#now = scope.asOf ?? now;
    this.#baseline =
      baseline === undefined ? undefined : new Gate(runsInScope(graph, { ...scope, asOf: baseline }), policy);
    const freshFrom = (days = scope.maxAgeDays): RunKey => freshnessLine(this.#now, days);
    this.#withoutRule = { scoped, freshFrom: freshFrom() };
    for (const [environment, rules] of indexBy(policy.rules, (rule) => [rule.environment])) {
      const isHere = environment === undefined || isSameEnvironment(environment, scope.environment);
      if (!isHere && scope.environment !== undefined) continue;
      const runs = isHere ? scoped : runsInScope(graph, { ...scope, environment }, now);
      for (const rule of rules) this.#rules.set(rule, { scoped: runs, freshFrom: freshFrom(rule.max_age_days) });
    }
    const elsewhere = { ...scope, environment: undefined, withoutEnvironment: true } as const;
    this.#withBadNews = scope.environment === undefined ? [scoped] : [scoped, runsInScope(graph, elsewhere, now)];
    this.#demandsOn = demandsOf(graph, policy);
    this.hasRules = this.#rulesSelecting(serviceSetOf(scoped)).length > 0;
  }

  /** The rules that apply to one of some services in this scope. */
  rules(services: readonly string[]): Rule[] {
    return this.#rulesSelecting(new Set(services));
  }

  #rulesSelecting(chosen: ReadonlySet<string>): Rule[] {
    const { servicesOf } = selectionOf(this.#scoped.graph, this.#policy.rules);
    const applies = (rule: Rule): boolean => servicesOf.get(rule)?.some((id) => chosen.has(id)) ?? false;
    return this.#policy.rules.filter((rule) => this.#rules.has(rule) && applies(rule));
  }

  /** The accepted dependencies of some services. */
  acceptances(services: readonly string[]): Acceptance[] {
    const { acceptances } = this.#policy;
    if (acceptances.length === 0) return [];
    return [...new Set(concatMap(services, (service) => acceptancesOf(this.#scoped.graph, acceptances, service)))];
  }

  /**
   * Those that fail the gate first, then by kind, each in the order of `services`. Unless the check is narrowed to
   * those services, it also has the breaks and rollbacks that are on none of them.
   */
  findings(services: readonly string[], isNarrowed: boolean): ListedFinding[] {
    const subjects = this.#subjects(services, isNarrowed);
    const chosen = new Set(isNarrowed ? services : []);
    const isChosen = ({ run }: Finding): boolean =>
      !isNarrowed || (run !== undefined && servicesConcerned(run.series.outline).some((id) => chosen.has(id)));
    const earlierRollbacks = this.#baseline ? this.#baseline.#rollbacks() : undefined;
    return listed([
      this.#judgedOfEach(subjects, (gate, service) => gate.#breaksOf(service)),
      this.#rollbacks()
        .filter(isChosen)
        .map((one) => this.#judged(one, earlierRollbacks)),
      ruleFindings(this.#scoped, this.#policy.rules).map((one) => this.#judged(one)),
      this.#judgedOfEach(subjects, (gate, service) => gate.#unmetBy(service)),
    ]);
  }

  /** The breaks among `findings`, which take far less work than the rest. */
  breaks(services: readonly string[], isNarrowed: boolean): ListedFinding[] {
    const subjects = this.#subjects(services, isNarrowed);
    return listed([this.#judgedOfEach(subjects, (gate, service) => gate.#breaksOf(service))]);
  }

  /** `undefined` stands for the runs that name no service. */
  #subjects(services: readonly string[], isNarrowed: boolean): ReadonlySet<string | undefined> {
    const subjects = new Set<string | undefined>(services);
    if (isNarrowed) return subjects;
    for (const runs of this.#withBadNews) for (const service of servicesInScope(runs)) subjects.add(service);
    return subjects.add(undefined);
  }

  #judgedOfEach(
    subjects: Iterable<string | undefined>,
    findingsOf: (gate: Gate, service: string | undefined) => readonly Finding[],
  ): JudgedFinding[] {
    const judged: JudgedFinding[] = [];
    for (const service of subjects) {
      const found = findingsOf(this, service);
      const earlier = found.length > 0 && this.#baseline ? findingsOf(this.#baseline, service) : undefined;
      for (const finding of found) if (!isPartOfBreak(finding)) judged.push(this.#judged(finding, earlier));
    }
    return judged;
  }

  /** `earlier` are the baseline's findings of the same sort. */
  #judged(finding: Finding, earlier?: readonly Finding[]): JudgedFinding {
    const waiver = waiverFor(finding, this.#policy.waivers);
    const acceptance = acceptanceFor(finding, this.#policy.acceptances);
    const known = earlier !== undefined && isKnown(finding, earlier);
    if (!waiver && !acceptance && !known) return finding;
    return { ...finding, waiver, waived: waiver !== undefined && waiverHolds(waiver, this.#now), acceptance, known };
  }

  #breaksOf(service: string | undefined): Finding[] {
    const build = this.#builds.get(service);
    const breaks: Finding[] = [];
    for (const runs of this.#withBadNews) {
      for (const finding of breakFindings(runs, service)) breaks.push(finding);
      if (build) breaks.push(...breaksOfBuild(runs, build));
    }
    return breaks;
  }

  #unmetBy(service: string | undefined): Finding[] {
    const findings: Finding[] = [];
    if (service === undefined) return findings;
    const build = this.#builds.get(service);
    for (const demand of this.hasRules ? this.#demandsOn(service) : []) {
      const runs = this.#rules.get(demand.rule);
      if (runs) addUnmet(findings, { demand, scoped: runs.scoped, freshFrom: runs.freshFrom, build });
    }
    if (!this.hasRules && !this.#isOnlyWatched(service))
      addUnmet(findings, { demand: demandOf(this.#scoped.graph, service), ...this.#withoutRule, build });
    return findings;
  }

  /** A service that runs only watch, and no topology declares, is not required to have passed. */
  #isOnlyWatched(service: string): boolean {
    return this.#breaksOf(service).length > 0 && !this.#scoped.services.includes(service);
  }

  #rollbacks(): Finding[] {
    return this.#withBadNews.flatMap(rollbackFindings);
  }
}

function isPartOfBreak({ dependency }: Finding): boolean {
  return dependency?.state === "broke" || dependency?.state === "suspected";
}

/** Merges the findings that are alike, and puts them in the gate's order. */
function listed(sorts: readonly (readonly JudgedFinding[])[]): ListedFinding[] {
  const firsts = new Map<string, JudgedFinding>();
  const others = new Map<JudgedFinding, JudgedFinding[]>();
  for (const findings of sorts) {
    for (const finding of findings) {
      const first = firsts.get(finding.identity);
      if (first) append(others, first, finding);
      else firsts.set(finding.identity, finding);
    }
  }
  const byRank = new Map<number, ListedFinding[]>();
  for (const first of firsts.values()) {
    const alike = others.get(first);
    const one = alike ? asOne(first, alike) : first;
    append(byRank, (fails(one) ? 0 : FINDING_KINDS.length) + FINDING_KINDS.indexOf(one.kind), one);
  }
  return concatMap(
    [...byRank].sort(([a], [b]) => a - b),
    ([, some]) => some,
  );
}

/**
 * Lists findings about the same thing as one, which fails if any of them does. A break is shown by its newest failure,
 * and under a service whose check failed rather than the one that was hit.
 */
function asOne(first: JudgedFinding, others: readonly JudgedFinding[]): ListedFinding {
  const age = (a: Finding, b: Finding): number =>
    a.kind === "broke" ? compareText(b.run?.key ?? "", a.run?.key ?? "") : 0;
  const merged = [first, ...others].sort((a, b) => +fails(b) - +fails(a) || age(a, b) || +!a.check - +!b.check);
  return { ...(merged.shift() ?? first), merged };
}
