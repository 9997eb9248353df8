import { derived } from "../../base/cache.ts";
import { concatMap, firstOfEach } from "../../base/collections.ts";
import { judgedFaults, type ResolvedCheck } from "../../model/outline.ts";
import type { Rule } from "../../model/policy.ts";
import type { Category } from "../../model/run.ts";
import type { ProofState } from "../../model/states.ts";
import { trackKey } from "../../view/place.ts";
import type { RunRef } from "../../view/series.ts";
import { servicesFailed } from "../../view/watch-rows.ts";
import { openFailures } from "../breaks.ts";
import type { Build } from "../builds.ts";
import { type ScopedRuns, servicesAimedAt } from "../scope.ts";
import { type OpenFailure, serviceSetOf, stateOfService } from "../service-state.ts";
import { faultsOfRule, type RuleFault, selectionOf } from "./rules.ts";

export const FINDING_KINDS = [
  "broke",
  "rollback_failed",
  "rule",
  "dependency",
  "slow_recovery",
  "stale",
  "unchecked",
  "untested",
  "no_recovery_time",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** One reason for the gate to fail. */
export interface Finding {
  readonly kind: FindingKind;
  /** Equal for the findings that are shown as one: those of one break, say, or of one requirement that two rules make. */
  readonly identity: string;
  /** Absent for a fault in a rule, and for a run that names no service. */
  readonly service?: string;
  readonly run?: RunRef;
  /** The service's own check, if that is what failed. */
  readonly check?: ResolvedCheck;
  /** The category that a rule requires. */
  readonly category?: Category;
  /** The dependency that a rule requires it to survive, and how that stands. */
  readonly dependency?: { readonly to: string; readonly state: ProofState; readonly fell: boolean };
  readonly rule?: Rule;
  readonly ruleFault?: RuleFault;
  /** The build of the service that the gate was asked about. */
  readonly build?: Build;
  /** Other builds have shown what this one has not. `run` is then the one to repeat. */
  readonly onlyOnBuild?: true;
  /** The runs that it was judged by. */
  readonly scoped: ScopedRuns;
}

/** A service's part in each failure of an open break. Without a service, the failures that name none. */
export function breakFindings(scoped: ScopedRuns, service: string | undefined): Finding[] {
  const namesNone = ({ series: { outline } }: RunRef): boolean =>
    servicesFailed(outline).length === 0 && judgedFaults(outline).every(({ hits }) => hits.length === 0);
  const failures: readonly OpenFailure[] =
    service === undefined
      ? openFailures(scoped)
          .filter(namesNone)
          .map((run) => ({ run }))
      : stateOfService(scoped, service).breaks;
  return failures.map(({ run, check }) => ({
    kind: "broke",
    identity: trackKey(run.series.outline),
    service,
    run,
    check,
    scoped,
  }));
}

/** A failed rollback in the latest run of an experiment in a place: its fault may still be there. */
export const rollbackFindings = derived((scoped: ScopedRuns): readonly Finding[] =>
  firstOfEach(scoped.counted, ({ series }) => trackKey(series.outline))
    .filter(({ series }) => series.outline.failed_rollbacks)
    .map((run) => ({
      kind: "rollback_failed",
      identity: `rollback ${trackKey(run.series.outline)}`,
      service: servicesAimedAt(run.series.outline)[0],
      run,
      scoped,
    })),
);

/** Every rule is judged, even one of another environment: a misspelt environment would otherwise drop its rule. */
export function ruleFindings(scoped: ScopedRuns, rules: readonly Rule[]): Finding[] {
  const { graph } = scoped;
  const services = serviceSetOf(scoped);
  const { servicesOf } = selectionOf(graph, rules);
  return concatMap(rules, (rule) => {
    const faults = faultsOfRule(graph, rule, servicesOf.get(rule) ?? [], services);
    return faults.map(
      (ruleFault): Finding => ({
        kind: "rule",
        identity: JSON.stringify([rule.line, ruleFault]),
        rule,
        ruleFault,
        scoped,
      }),
    );
  });
}
