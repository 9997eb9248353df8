import { firstOfEach } from "../base/collections.ts";
import type { CheckResult } from "../model/outline.ts";
import type { Rule } from "../model/policy.ts";
import type { Category } from "../model/run.ts";
import { recoveryOf } from "../model/run-key.ts";
import type { ProofState } from "../model/states.ts";
import { dependenciesOf } from "../view/dependency-graph.ts";
import { trackKey } from "../view/place.ts";
import type { RunRef } from "../view/series.ts";
import { servicesFailed } from "../view/watch-rows.ts";
import { decidingRuns, openBreaks, runsOfTrack } from "./breaks.ts";
import { proofsOf, suffered } from "./proofs.ts";
import { judgedFaults } from "./repeats.ts";
import { broke, isConclusive, type ScopedRuns } from "./scope.ts";
import { appliedTo, coverageOf, runsOn, stateOfOwnFaults, stateOfService } from "./service-state.ts";

export const FINDING_KINDS = [
  "broke",
  "dependency",
  "slow_recovery",
  "stale",
  "unchecked",
  "untested",
  "no_recovery_time",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** One way in which a service falls short of what the gate requires. */
export interface Finding {
  readonly kind: FindingKind;
  /** Absent for a break that names no service. */
  readonly service?: string;
  readonly run?: RunRef;
  /** The service's own check, if that is what failed. */
  readonly check?: CheckResult;
  /** The category that a rule requires. */
  readonly category?: Category;
  /** The dependency that a rule requires it to survive, and how that stands. */
  readonly dependency?: { readonly to: string; readonly state: ProofState };
  readonly rule?: Rule;
  /** The runs that it was judged by. */
  readonly scoped: ScopedRuns;
}

/** One for each experiment and place in which the service is broken. */
export function breakFindings(scoped: ScopedRuns, service: string): Finding[] {
  const { breaks } = stateOfService(scoped, service);
  return firstOfEach(breaks, ({ run }) => trackKey(run.series.outline)).map((one) => ({
    kind: "broke",
    service,
    ...one,
    scoped,
  }));
}

/** The open breaks that no service's state shows. */
export function unattributedBreaks(scoped: ScopedRuns): Finding[] {
  const namesNone = ({ series: { outline } }: RunRef): boolean =>
    servicesFailed(outline).length === 0 && judgedFaults(outline).every(({ hits }) => hits.length === 0);
  return decidingRuns(scoped.counted)
    .filter((run) => broke(run) && namesNone(run))
    .map((run) => ({ kind: "broke", run, scoped }));
}

/** A finding and, for a break, the others that are open in its experiment and place, for which it stands. */
export function withBreaksBehind(finding: Finding): Finding[] {
  const { kind, service, run, scoped } = finding;
  if (kind !== "broke" || !run) return [finding];
  const isAlike = ({ series }: RunRef): boolean => trackKey(series.outline) === trackKey(run.series.outline);
  const runs = service === undefined ? runsOfTrack(scoped, run) : runsOn(scoped, service).filter(isAlike);
  const hit = openBreaks(runs.filter(isConclusive)).map((one) => ({ run: one, check: undefined }));
  const watched = service === undefined ? [] : stateOfService(scoped, service).breaks.filter(({ check }) => check);
  const others = [...watched.filter((one) => isAlike(one.run)), ...hit].filter(
    (one) => one.run.key !== run.key || one.check !== finding.check,
  );
  return [finding, ...others.map((one) => ({ ...finding, ...one }))];
}

/** What a service lacks, other than by being broken. Without a rule, or one that lists nothing, it must have passed. */
export function ruleFindings(scoped: ScopedRuns, service: string, rule?: Rule): Finding[] {
  const { categories = [], dependencies = [] } = rule ?? {};
  const coverage = categories.length > 0 ? coverageOf(scoped, service) : undefined;
  const isBare = categories.length + dependencies.length === 0;
  const unmet = (isBare ? [undefined] : categories).flatMap((category): Finding[] => {
    const shown = category ? coverage?.get(category) : stateOfOwnFaults(scoped, service);
    const state = shown?.state ?? "untested";
    return state === "passed" || state === "broke"
      ? []
      : [{ service, rule, scoped, kind: state, category, run: shown?.run }];
  });

  const needs =
    dependenciesOf(scoped.graph)
      .needs.get(service)
      ?.filter((to) => to !== service) ?? [];
  const pairs = needs.flatMap((to) =>
    dependencies.map((category) => ({
      to,
      category,
      proof: proofsOf(scoped, service, to).find((one) => one.category === category),
    })),
  );
  const isShownAsBreak = (run: RunRef): boolean =>
    stateOfService(scoped, service).breaks.some((one) => one.run.key === run.key);
  const unproved = pairs.flatMap(({ to, category, proof }): Finding[] => {
    if (proof && (proof.state === "survived" || isShownAsBreak(proof.run))) return [];
    return [
      {
        service,
        rule,
        scoped,
        kind: "dependency",
        category,
        run: proof?.run,
        dependency: { to, state: proof?.state ?? "unproven" },
      },
    ];
  });

  const proving = pairs.flatMap(({ proof }) => proof?.run ?? []);
  return [...unmet, ...unproved, ...(rule ? recoveryFindings(scoped, service, rule, proving) : [])];
}

/** Of the passes that meet a rule. If none has a recovery time, the limit is not shown to be kept. */
function recoveryFindings(scoped: ScopedRuns, service: string, rule: Rule, proving: readonly RunRef[]): Finding[] {
  const { max_recovery_s: limit, categories } = rule;
  if (limit === undefined) return [];
  const isRequired = (run: RunRef): boolean =>
    appliedTo(service, run).some(({ category }) => categories?.includes(category) ?? true);
  const passes = firstOfEach(
    [...decidingRuns(runsOn(scoped, service)).filter(isRequired), ...proving],
    ({ key }) => key,
  ).filter((run) => !broke(run));
  const [first] = passes;
  if (first && passes.every(({ key }) => recoveryOf(key) === undefined))
    return [{ service, rule, scoped, kind: "no_recovery_time", run: first }];
  return passes
    .filter(({ key }) => (recoveryOf(key) ?? 0) > limit)
    .map((run) => ({ service, rule, scoped, kind: "slow_recovery", run }));
}

/** Equal for the findings of two dates that are the same shortcoming, though later runs may show it. */
export function identityOf({ kind, service, run, category, dependency, rule }: Finding): string {
  const track = run && (kind === "broke" || kind === "slow_recovery") ? trackKey(run.series.outline) : undefined;
  // Never tested, unchecked and stale are one lack of evidence. A dependency that was seen to suffer is worse than that.
  const lack = dependency ? suffered(dependency.state) : track ? kind : kind === "no_recovery_time";
  return JSON.stringify([service, lack, track, category, dependency?.to, track ? undefined : rule?.environment]);
}
