import { compact } from "../../base/collections.ts";
import { namesCleanup, wordsOf } from "../../model/action-names.ts";
import { isApplied, type Status, type Step } from "../../model/run.ts";
import type { TumultFault } from "../../model/stored-run.ts";
import { withRank } from "../shared/step-order.ts";

// Tumult's rows list a run's faults and the services of each, but not which step was which.

/**
 * Gives steps the faults and services that Tumult found, and adds a step for each fault left over. A step whose fault
 * cannot be told stays by its name only if `keepsUnmatched`.
 */
export function withFaults(
  steps: readonly Step[],
  faults: readonly TumultFault[],
  status: Status,
  keepsUnmatched = false,
): Step[] {
  const matched = matchFaults(steps, faults);
  const ranToEnd = status === "completed" || status === "deviated";
  const stepsOf = (fault: TumultFault): Step[] => steps.filter((step) => matched.get(step) === fault);
  // A step has one service. With fewer applied than the fault has services, any of those may have been spared.
  const doubtful = faults.filter((fault) => {
    const own = stepsOf(fault);
    const applied = own.filter(isApplied).length;
    return applied > 0 && applied < (fault.services?.length ?? 0) && !(ranToEnd && applied === own.length);
  });

  const begun = steps.flatMap((step, index) => {
    const fault = matched.get(step);
    if (!fault && !keepsUnmatched) return [];
    const services = fault && doubtful.includes(fault) ? [] : fault?.services;
    return [{ ...step, rank: step.rank ?? index, provider: fault?.provider, services }];
  });
  const taken = new Set(matched.values());
  const rest = faults
    .filter((fault) => !taken.has(fault) || doubtful.includes(fault))
    .map((fault): Step => {
      const { name, provider, services } = fault;
      return compact({ name, outcome: ranToEnd && !taken.has(fault) ? "succeeded" : "not_run", provider, services });
    });
  return [...begun.map((step, index) => withRank(step, index, step.rank)), ...rest];
}

/** Tumult records a step that it cut off as failed too. */
export function isRecordedAsFailed({ outcome }: Step): boolean {
  return outcome === "failed" || outcome === "stopped";
}

/**
 * A step takes the fault of its own name; else one that Tumult blamed if the step failed, and one that it did not if
 * not; among those, the nearest in name. A step that could be any of several faults, not all of which began, takes
 * none: we would be guessing what was applied.
 */
function matchFaults(steps: readonly Step[], faults: readonly TumultFault[]): Map<Step, TumultFault> {
  const byName = new Map(faults.map((fault) => [fault.name, fault]));
  const matched = new Map<Step, TumultFault>();
  for (const step of steps) {
    const fault = byName.get(step.name);
    if (fault) matched.set(step, fault);
  }
  const named = new Set(matched.values());
  const functions = faults.filter((fault) => !named.has(fault) && fault.name.includes("::"));
  const unnamed = steps.filter((step) => !matched.has(step));
  const allBegan = unnamed.length >= functions.filter((fault) => !namesCleanup(functionOf(fault))).length;
  const anyFailed = unnamed.some(isRecordedAsFailed);

  const free = new Set(functions);
  for (const step of unnamed) {
    const words = new Set(wordsOf(step.name).split(" "));
    const shared = (fault: TumultFault): number =>
      wordsOf(functionOf(fault))
        .split(" ")
        .filter((word) => words.has(word)).length;
    const score = (fault: TumultFault): number =>
      1000 * Number(anyFailed && Boolean(fault.blamed) === isRecordedAsFailed(step)) +
      100 * Number(free.has(fault)) +
      2 * shared(fault) +
      Number(!namesCleanup(functionOf(fault)));
    const [best] = functions.toSorted((a, b) => score(b) - score(a));
    if (best === undefined || !(allBegan || shared(best) > 0 || best.blamed)) continue;
    matched.set(step, best);
    free.delete(best);
  }
  return matched;
}

function functionOf({ name }: TumultFault): string {
  return name.slice(name.lastIndexOf(":") + 1);
}
