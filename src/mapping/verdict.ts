import { shorten } from "../base/text.ts";
import type { Check, Run, Status, Verdict } from "../model/run.ts";
import type { Fault } from "./faults.ts";

export interface Judgement {
  readonly verdict: Verdict;
  readonly reason?: string;
  /** For an inconclusive run, the kind of reason: the same words for all runs that ended alike. */
  readonly summary?: string;
  /** The applied faults that the verdict speaks for: those that began before a check that decided it had ended. */
  readonly judged: readonly Fault[];
}

/** The statuses under which a run proves nothing. */
const ENDINGS: Partial<Record<Status, string>> = {
  aborted: "the system was unhealthy before any fault",
  interrupted: "the run was interrupted",
  failed: "the experiment itself failed",
};

/** What a run proves, given its faults. */
export function judge(run: Run, faults: readonly Fault[]): Judgement {
  const applied = faults.filter(({ injection }) => injection.applied);
  const failed = run.checks.filter(({ passed, broken }) => !passed && !broken);
  // Tumult calls a run completed although an objective was breached, unless that objective is a blocking one.
  if (run.status === "completed" && !failed.some(({ phase }) => phase === "after")) {
    if (applied.length === 0) return withoutFault(run, faults);
    const held = run.checks.filter(({ passed, unjudged }) => passed && !unjudged);
    const judged = faultsBegunBefore(held, applied);
    return judged.length > 0
      ? { verdict: "passed", judged }
      : inconclusive("nothing was checked during or after the fault", run.reason);
  }
  const broken = run.checks.find((check) => check.broken);
  if (broken && failed.length === 0 && run.status !== "interrupted") {
    return inconclusive("a probe could not run", `probe ${quoted(broken.name)} could not run: ${broken.observed}`);
  }
  const reason = run.reason ?? whyItEnded(run, failed, faults);
  const ending = ENDINGS[run.status];
  if (ending) return inconclusive(ending, reason);
  if (applied.length === 0) return withoutFault(run, faults, `${reason}, but `);

  const [first] = failed;
  // No step begins after a halt, and a failure that was not recorded may have come at any time.
  if (!first || (run.status === "halted" && failed.some(({ phase }) => phase !== "before"))) {
    return { verdict: "broke", reason, judged: applied };
  }
  const judged = faultsBegunBefore(failed, applied);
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

function withoutFault({ steps }: Run, faults: readonly Fault[], lead = ""): Judgement {
  const miss = firstMiss(faults);
  if (miss) return inconclusive("the fault hit nothing", lead + miss);
  const names = steps.slice(0, 3).map(({ name }) => quoted(name));
  const why =
    faults.length === 0 && steps.length > 0
      ? `: its steps (${names.join(", ")}${steps.length > 3 ? ", …" : ""}) only print, wait, read, set up, make load or undo`
      : "";
  return inconclusive("no fault was applied", `${lead}no fault was applied${why}`);
}

function firstMiss(faults: readonly Fault[]): string | undefined {
  const fault = faults.find(({ missed }) => missed !== undefined);
  return fault && `${quoted(fault.step.name)} hit nothing: ${fault.missed}`;
}

/** The faults that had begun when the last of some checks ended. */
export function faultsBegunBefore(checks: readonly Check[], faults: readonly Fault[]): Fault[] {
  const reach = checks.reduce((most, check) => Math.max(most, reachOf(check)), 0);
  return faults.filter(({ rank }) => rank < reach);
}

/** How many steps had begun when a check ended. */
function reachOf({ phase, steps_begun }: Check): number {
  return phase === "before" ? 0 : (steps_begun ?? Number.POSITIVE_INFINITY);
}

function whyItEnded(run: Run, failed: readonly Check[], faults: readonly Fault[]): string {
  const check = failed.find(({ phase }) => phase === "after") ?? failed.find((one) => reachOf(one) > 0) ?? failed[0];
  switch (run.status) {
    case "aborted":
      return `${ENDINGS.aborted}${check ? `: ${quoted(check.name)} failed` : ""}`;
    case "halted":
      return `${run.halt ? `guard ${quoted(run.halt.guard_name)}` : "a guard"} stopped the run`;
    case "interrupted":
      return "the run was interrupted";
    case "failed": {
      const step = run.steps.find(({ outcome }) => outcome === "failed");
      if (step && step.missed === undefined) return `action ${quoted(step.name)} failed`;
      return firstMiss(faults) ?? "the experiment itself failed";
    }
    default:
      return check ? `check ${quoted(check.name)} failed ${check.phase} the method` : "a check failed";
  }
}

function quoted(name: string): string {
  return `'${shorten(name, 60)}'`;
}
