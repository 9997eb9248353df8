import { shorten } from "../base/text.ts";
import type { Check, Run, Verdict } from "../model/run.ts";
import type { Fault } from "./faults.ts";

export interface Judgement {
  readonly verdict: Verdict;
  readonly reason?: string;
  /** For an inconclusive run, the kind of reason: the same words for all runs that ended alike. */
  readonly summary?: string;
  /** The applied faults that the verdict speaks for: those that began before a check that decided it had ended. */
  readonly judged: readonly Fault[];
}

const ENDINGS = {
  aborted: "the system was unhealthy before any fault",
  interrupted: "the run was interrupted",
  failed: "the experiment itself failed",
};

/** What a run proves, given its faults. */
export function judge(run: Run, faults: readonly Fault[]): Judgement {
  const applied = faults.filter(({ injection }) => injection.applied);
  if (run.status === "completed") {
    if (applied.length === 0) return withoutFault(faults);
    const checks = run.checks.filter((check) => !check.unjudged);
    const judged = followedBy(checks, applied);
    return judged.length > 0
      ? { verdict: "passed", judged }
      : inconclusive("nothing was checked during or after the fault");
  }
  const reason = run.reason ?? whyItEnded(run, faults);
  if (run.status !== "deviated" && run.status !== "halted") return inconclusive(ENDINGS[run.status], reason);
  if (applied.length === 0) return withoutFault(faults, `${reason}, but `);

  const failed = run.checks.filter((check) => !check.passed);
  const [first] = failed;
  // No step begins after a halt, and a failure that was not recorded may have come at any time.
  if (run.status === "halted" || !first) return { verdict: "broke", reason, judged: applied };
  const judged = followedBy(failed, applied);
  return judged.length > 0
    ? { verdict: "broke", reason, judged }
    : inconclusive(
        "a check failed before any fault",
        `check ${quoted(first.name)} failed before any fault was applied`,
      );
}

function inconclusive(summary: string, reason = summary): Judgement {
  return { verdict: "inconclusive", reason, summary, judged: [] };
}

function withoutFault(faults: readonly Fault[], lead = ""): Judgement {
  const miss = firstMiss(faults);
  const summary = miss ? "the fault hit nothing" : "no fault was applied";
  return inconclusive(summary, lead + (miss ?? summary));
}

function firstMiss(faults: readonly Fault[]): string | undefined {
  const step = faults.find(({ step }) => step.missed !== undefined)?.step;
  return step && `${quoted(step.name)} hit nothing: ${step.missed}`;
}

/** The faults that had begun when the last of some checks ended. */
export function followedBy(checks: readonly Check[], faults: readonly Fault[]): Fault[] {
  const reach = checks.reduce((most, check) => Math.max(most, reachOf(check)), 0);
  return faults.filter(({ rank }) => rank < reach);
}

/** How many steps had begun when a check ended. */
function reachOf({ phase, steps_begun }: Check): number {
  return phase === "before" ? 0 : (steps_begun ?? Number.POSITIVE_INFINITY);
}

function whyItEnded(run: Run, faults: readonly Fault[]): string {
  const failed = run.checks.filter((check) => !check.passed);
  const check = failed.find(({ phase }) => phase === "after") ?? failed.find((one) => reachOf(one) > 0) ?? failed[0];
  switch (run.status) {
    case "aborted":
      return `${ENDINGS.aborted}${check ? `: ${quoted(check.name)} failed` : ""}`;
    case "halted":
      return `${run.halt ? `guard ${quoted(run.halt.guard_name)}` : "a guard"} stopped the run`;
    case "interrupted":
      return ENDINGS.interrupted;
    case "failed": {
      const step = run.steps.find(({ outcome }) => outcome === "failed");
      return firstMiss(faults) ?? (step ? `action ${quoted(step.name)} failed` : ENDINGS.failed);
    }
    default:
      return check ? `check ${quoted(check.name)} failed ${check.phase} the method` : "a check failed";
  }
}

function quoted(name: string): string {
  return `'${shorten(name, 60)}'`;
}
