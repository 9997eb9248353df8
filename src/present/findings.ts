import { plural, shorten } from "../base/text.ts";
import { recoveryOf } from "../model/run-key.ts";
import type { Finding } from "../state/findings.ts";
import { whenAndWhere } from "./breaks.ts";
import { reasonForState } from "./service-state.ts";
import { inEnvironment, tenths } from "./wording.ts";

/** What is wrong, and what to do about it. */
export function findingInWords(finding: Finding): { problem: string; next: string } {
  const { kind, service, run, check, category, dependency, rule, scoped } = finding;
  const where = inEnvironment(scoped.scope.environment);
  const experiment = run?.series.outline.experiment;
  const days = `${plural(scoped.scope.maxAgeDays, "day")}`;
  if (dependency) {
    const pair = `${category} on ${dependency.to}`;
    if (!run)
      return {
        problem: `no run has shown that it survives ${pair}${where}`,
        next: `run an experiment with ${pair} that watches ${service}`,
      };
    if (dependency.state === "stale")
      return {
        problem: `it last survived ${pair} ${whenAndWhere(run)}, over ${days} ago`,
        next: `run ${experiment} again`,
      };
    const happened = dependency.state === "recovered" ? "it only recovered from" : "its check failed under";
    return {
      problem: `${happened} ${pair} ${whenAndWhere(run)}`,
      next: `make it hold while the fault lasts, then run ${experiment} again`,
    };
  }
  if (!run) {
    const problem = category
      ? `no ${category} fault has been applied to it${where}`
      : reasonForState(scoped, { state: "untested", breaks: [] });
    return {
      problem,
      next: `run an experiment${category ? ` with ${category}` : ""} on it; topology recommend names one`,
    };
  }
  if (kind === "slow_recovery") {
    const took = `${experiment} recovered in ${tenths(recoveryOf(run.key) ?? 0)} s ${whenAndWhere(run)}`;
    return {
      problem: `${took}, over the limit of ${rule?.max_recovery_s} s`,
      next: "make it recover sooner, then run that again",
    };
  }
  if (kind === "no_recovery_time") {
    return {
      problem: `no pass records a recovery time to hold against ${rule?.max_recovery_s} s`,
      next: `have ${experiment} measure its recovery`,
    };
  }
  const state = kind === "broke" || kind === "stale" ? kind : "unchecked";
  const reason = reasonForState(scoped, { state, run, breaks: [{ run, check }] });
  if (state === "broke") {
    const kept = check ? `, with the check '${shorten(check.name, 60)}'` : "";
    const named = service === undefined ? "name its service with ingest --service; " : "";
    return {
      problem: service === undefined ? `${reason}, and names no service` : reason,
      next: `${named}fix it, then run that again at no smaller a size${kept}`,
    };
  }
  const problem = `${category ? `${category}: ` : ""}${reason}${state === "stale" && rule ? `, over ${days} ago` : ""}`;
  return {
    problem,
    next: state === "stale" ? "run that again" : "make that run conclusive: apply the fault, and check after it",
  };
}
