import type { Check, Run, Verdict } from "../model/run.ts";
import { shorten } from "../model/text.ts";
import type { Fault } from "./faults.ts";

export interface Judgement {
  readonly verdict: Verdict;
  readonly reason?: string;
}

/** What a run proves, given the faults that it applied. */
export function judge(run: Run, applied: readonly Fault[]): Judgement {
  if (run.status === "completed") {
    if (applied.length === 0) return inconclusive("no fault was applied");
    const first = applied.reduce((rank, fault) => Math.min(rank, fault.rank), Number.POSITIVE_INFINITY);
    const checked = run.checks.some((check) => couldShowHarm(check, first));
    return checked ? { verdict: "passed" } : inconclusive("nothing was checked during or after the fault");
  }
  const reason = run.reason ?? whyItEnded(run);
  if (run.status !== "deviated" && run.status !== "halted") return inconclusive(reason);
  return applied.length > 0 ? { verdict: "broke", reason } : inconclusive(`${reason}, but no fault was applied`);
}

function inconclusive(reason: string): Judgement {
  return { verdict: "inconclusive", reason };
}

function couldShowHarm(check: Check, firstFault: number): boolean {
  return check.phase !== "before" && !check.unjudged && (check.steps_begun ?? Number.POSITIVE_INFINITY) > firstFault;
}

function whyItEnded(run: Run): string {
  const failed = run.checks.filter((check) => !check.passed);
  const check = failed.find(({ phase }) => phase === "after") ?? failed[0];
  switch (run.status) {
    case "aborted":
      return `the system was unhealthy before any fault${check ? `: ${quoted(check.name)} failed` : ""}`;
    case "halted":
      return `${run.halt ? `guard ${quoted(run.halt.guard_name)}` : "a guard"} stopped the run`;
    case "interrupted":
      return "the run was interrupted";
    case "failed": {
      const step = run.steps.find(({ outcome }) => outcome === "failed");
      return step ? `action ${quoted(step.name)} failed` : "the experiment itself failed";
    }
    default:
      return check ? `check ${quoted(check.name)} failed ${check.phase} the method` : "a check failed";
  }
}

function quoted(name: string): string {
  return `'${shorten(name, 60)}'`;
}
