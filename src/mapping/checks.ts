import { compact, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { CheckResult } from "../model/outline.ts";
import type { Check, Run, ServiceRef, Verdict } from "../model/run.ts";
import type { Fault } from "./faults.ts";
import { fullyResolved, hitsOfFault, withoutAddress } from "./faults.ts";
import type { Variables } from "./variables.ts";
import { followedBy } from "./verdict.ts";
import { servicesWatched } from "./watched.ts";

/** How each check that followed a fault fared, for a run that passed or broke. In the order of their names. */
export function checkResults(
  run: Run,
  verdict: Verdict,
  faults: readonly Fault[],
  variables: Variables | undefined,
): CheckResult[] {
  const namespace = fullyResolved(run.target?.namespace, variables);
  const applied = faults.filter(({ injection }) => injection.applied);
  const speaking = run.checks
    .filter((check) => !check.unjudged && followedBy([check], applied).length > 0)
    .map((check) => ({ ...check, watched: hitsOfFault(servicesOf(check, variables), namespace) }));
  // One name may stand for several probes, each of its own service.
  const alike = indexBy(speaking, ({ name, watched }) => [JSON.stringify([name, watched])]);
  return [...alike]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, times]) => {
      const [first] = times;
      if (!first) return [];
      const missed = times.filter(({ passed }) => !passed);
      const cameBack = missed.every(({ phase }) => phase === "during") && times.some(({ phase }) => phase === "after");
      const followed = followedBy(missed.length > 0 ? missed : times, applied);
      return compact<CheckResult>({
        name: first.name,
        outcome: missed.length === 0 ? "held" : cameBack && verdict === "passed" ? "recovered" : "failed",
        checked: times.some(({ phase }) => phase === "during") ? "during" : "after",
        services: first.watched,
        faults: followed.length < applied.length ? followed.map((fault) => faults.indexOf(fault)) : undefined,
      });
    });
}

function servicesOf({ services, provider }: Check, variables: Variables | undefined): readonly ServiceRef[] {
  return services?.flatMap(withoutAddress) ?? (provider ? servicesWatched(provider, variables) : []);
}
