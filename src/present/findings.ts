import { plural, shorten } from "../base/text.ts";
import { nameOf } from "../model/graph.ts";
import type { Acceptance, Rule } from "../model/policy.ts";
import { recoveryOf } from "../model/run-key.ts";
import { buildsOf, hasCaught } from "../state/builds.ts";
import type { Finding } from "../state/gate/findings.ts";
import type { RunRef } from "../view/series.ts";
import { whenAndWhere } from "./breaks.ts";
import { clauses, someOf } from "./lists.ts";
import { whyUnproven } from "./proofs.ts";
import { type Naming, reasonForState } from "./service-state.ts";
import { inEnvironment, tenths } from "./wording.ts";

export interface FindingWords {
  readonly problem: string;
  /** What to do about it. */
  readonly next: string;
}

export function findingInWords(finding: Finding, name: Naming = String): FindingWords {
  const { problem, next } = shortfallInWords(finding, name);
  const { build } = finding;
  return {
    problem,
    next: build ? `${next}; ingest it with --build ${nameOf(build.service)}=${shorten(build.version, 80)}` : next,
  };
}

function shortfallInWords(finding: Finding, name: Naming): FindingWords {
  const { kind, run, category, dependency, rule, scoped } = finding;
  if (finding.ruleFault) return ruleFaultInWords(finding);
  if (finding.onlyOnBuild && run && (kind === "untested" || dependency?.state === "unproven"))
    return unshownInWords(finding, run, name);
  if (finding.onlyOnBuild && run && kind === "broke") return brokenBuildInWords(finding, run, name);
  if (dependency) return dependencyInWords(finding, dependency, name);
  if (!run) {
    return {
      problem: category
        ? `no ${category} fault has been applied to it${inEnvironment(scoped.scope.environment)}`
        : reasonForState(scoped, { state: "untested", breaks: [] }),
      next: `run an experiment${category ? ` with ${category}` : ""} on it; recommend names one`,
    };
  }
  const { failed_rollbacks = [] } = run.series.outline;
  const experiment = name(run.series.outline.experiment);
  switch (kind) {
    case "broke":
      return breakInWords(finding, run, name);
    case "rollback_failed": {
      const steps = failed_rollbacks.map((step) => `'${shorten(step, 60)}'`);
      return {
        problem: `the rollback ${someOf(steps, 2)} of ${experiment} failed ${whenAndWhere(run)}, so its fault may still be in place`,
        next: "undo the fault by hand, mend the rollback, then run that again",
      };
    }
    case "slow_recovery":
      return {
        problem: `${experiment} recovered in ${tenths(recoveryOf(run.key) ?? 0)} s ${whenAndWhere(run)}, over the limit of ${rule?.max_recovery_s} s`,
        next: "make it recover sooner, then run that again at no smaller a size",
      };
    case "no_recovery_time":
      return {
        problem: `no pass records a recovery time to hold against ${rule?.max_recovery_s} s`,
        next: `have ${experiment} measure its recovery`,
      };
    default: {
      const reason = reasonForState(scoped, { state: kind === "stale" ? kind : "unchecked", run, breaks: [] }, name);
      return {
        problem: `${category ? `${category}: ` : ""}${reason}${kind === "stale" && rule ? `, ${ageInWords(finding)}` : ""}`,
        next:
          kind === "stale"
            ? "run that again"
            : "make that run conclusive: apply the fault, and check while it is in place",
      };
    }
  }
}

/** For what only other builds have shown. */
function unshownInWords({ build, category, dependency, scoped }: Finding, run: RunRef, name: Naming): FindingWords {
  const experiment = name(run.series.outline.experiment);
  const shown = dependency
    ? `survives ${category} on ${name(dependency.to)}`
    : `passes under ${category ?? "a fault"} on itself`;
  const other = buildsOf(scoped.graph, run.key).get(build?.service ?? "");
  const did = hasCaught(run, build?.service ?? "") ? "fell short" : "last did";
  const last = `${did} ${whenAndWhere(run)}, on ${other === undefined ? "an unknown build" : shorten(other, 80)}`;
  return {
    problem: `no run on ${shorten(build?.version ?? "", 80)} shows that it ${shown}; ${experiment} ${last}`,
    next: `run ${experiment} again on this build`,
  };
}

function brokenBuildInWords({ build }: Finding, run: RunRef, name: Naming): FindingWords {
  const experiment = name(run.series.outline.experiment);
  return {
    problem: `${experiment} broke on ${shorten(build?.version ?? "", 80)} ${whenAndWhere(run)}, and has not passed on that build since`,
    next: `release a build with the fix, or run ${experiment} again on this one`,
  };
}

function ageInWords({ rule, scoped }: Finding): string {
  return `over ${plural(rule?.max_age_days ?? scoped.scope.maxAgeDays, "day")} ago`;
}

function breakInWords({ service, check, scoped }: Finding, run: RunRef, name: Naming): FindingWords {
  const reason = reasonForState(scoped, { state: "broke", run, breaks: [{ run, check }] }, name);
  const mayBeHere = scoped.scope.withoutEnvironment;
  return {
    problem: clauses(
      service === undefined ? `${reason}, and names no service` : reason,
      mayBeHere && "it has no environment, so it counts in each",
    ),
    next: clauses(
      service === undefined && "name its service with ingest --service",
      mayBeHere &&
        "give it an environment with ingest --env, or with rebuild --env NAME for all the runs that have none",
      `fix it, then run that again at no smaller a size${check ? (check.by ? ", and `measure` it" : `, with the check '${shorten(check.name, 60)}'`) : ""}`,
    ),
  };
}

function dependencyInWords(
  finding: Finding,
  { to, state, fell }: NonNullable<Finding["dependency"]>,
  name: Naming,
): FindingWords {
  const { service = "", run, category, scoped } = finding;
  const pair = `${category} on ${name(to)}`;
  if (!run) {
    return {
      problem: `no run has shown that it survives ${pair}${inEnvironment(scoped.scope.environment)}`,
      next:
        whyUnproven(scoped, service, to, category, name) ??
        `run an experiment with ${pair} that watches ${name(service)}`,
    };
  }
  const again = `run ${name(run.series.outline.experiment)} again`;
  if (state === "stale")
    return { problem: `it last survived ${pair} ${whenAndWhere(run)}, ${ageInWords(finding)}`, next: again };
  return fell
    ? {
        problem: `it only recovered from ${pair} ${whenAndWhere(run)}`,
        next: `make it hold while the fault lasts, then ${again}`,
      }
    : {
        problem: `it was checked only after ${pair} ${whenAndWhere(run)}`,
        next: `check it while the fault is in place, then ${again}`,
      };
}

function ruleFaultInWords({ rule, ruleFault }: Finding): FindingWords {
  const subject = rule?.name === undefined ? `the rule at line ${rule?.line}` : `the rule "${shorten(rule.name, 80)}"`;
  switch (ruleFault?.kind) {
    case "unknown_service":
      return {
        problem: `${subject} lists "${shorten(ruleFault.name, 80)}", and no service is called that`,
        next: "correct the name, or give the renamed service its old name as an alias",
      };
    case "requires_nothing":
      return {
        problem: `${subject} requires nothing, since none of its services has a dependency`,
        next: "declare their dependencies in the topology, or give the rule categories",
      };
    case "unknown_environment":
      return {
        problem: `${subject} names the environment "${shorten(rule?.environment ?? "", 80)}", which no run has`,
        next: "correct the name, or ingest runs with --env",
      };
    default:
      return {
        problem: `${subject} selects no service`,
        next: "spell its services, owner and tier as the topology does, or remove it",
      };
  }
}

export function ruleInWords(rule: Rule): string {
  const { services, owner, tier, categories, dependencies, max_age_days, max_recovery_s } = rule;
  const selected = [
    services && ` named ${services.join(" or ")}`,
    owner && ` owned by ${owner.join(" or ")}`,
    tier && ` in the tier ${tier.join(" or ")}`,
  ];
  const required = [
    categories && `passed under ${someOf(categories, Infinity)} faults`,
    dependencies && `survived ${someOf(dependencies, Infinity)} faults on each direct dependency`,
  ];
  return [
    `Each service${selected.join("")} must have ${required.filter(Boolean).join(", and ") || "passed"}`,
    inEnvironment(rule.environment),
    max_age_days === undefined ? "" : `, in the last ${plural(max_age_days, "day")}`,
    max_recovery_s === undefined ? "" : `, recovering within ${max_recovery_s} s`,
    ".",
  ].join("");
}

/** What a finding falls short of: a rule of the policy, or one that every gate has. */
export function requirementInWords({ kind, rule }: Finding): string {
  if (kind === "broke") return "No break may be open.";
  if (kind === "rollback_failed") return "No experiment's latest rollback may have failed.";
  if (!rule) return "No rule is set, so every service must have passed.";
  return `${ruleInWords(rule)}${rule.name === undefined ? "" : ` ("${rule.name}")`}`;
}

/** Why a finding that does not fail the gate is let through. */
export function excuseInWords(finding: {
  waived_until?: string;
  waiver_reason?: string;
  accepted_reason?: string;
}): string {
  if (finding.accepted_reason !== undefined) return `accepted: ${finding.accepted_reason}`;
  return finding.waived_until
    ? `waived until ${finding.waived_until}: ${finding.waiver_reason}`
    : "known, so it does not fail";
}

type Accepted = Omit<Acceptance, "line">;

export function acceptedResult({ service, dependency, categories, reason }: Acceptance): Accepted {
  return { service, dependency, categories, reason: shorten(reason, 200) };
}

/** `accepted: checkout need not survive outage on redis: An order cannot be taken without its basket` */
export function acceptanceInWords({
  service,
  dependency,
  categories,
  reason,
}: Omit<Accepted, "categories"> & { categories?: readonly string[] }): string {
  return `accepted: ${service} need not survive ${categories?.join(" or ") ?? "any fault"} on ${dependency}: ${reason}`;
}
