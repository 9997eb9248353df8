import { derived } from "../base/cache.ts";
import { append, indexBy } from "../base/collections.ts";
import { type CheckResult, faultsBefore } from "../model/outline.ts";
import { trackKey } from "../view/place.ts";
import type { RunRef } from "../view/series.ts";
import { servicesFailed } from "../view/watch-rows.ts";
import { clearsBreak, unclearedFailures } from "./breaks.ts";
import { isOn, shortfallOf } from "./repeats.ts";
import type { ScopedRuns } from "./scope.ts";

/** One check of one run. */
export interface RunCheck {
  readonly run: RunRef;
  readonly check: CheckResult;
}

/**
 * By the service that they watch, newest first: the checks that failed under a fault, and with which their experiment
 * has not passed since. Dropping the check from the experiment therefore clears nothing.
 */
export const openFailedChecks = derived((scoped: ScopedRuns): ReadonlyMap<string, readonly RunCheck[]> => {
  const everFailed = new Set(scoped.counted.flatMap(({ series }) => servicesFailed(series.outline)));
  const byService = new Map<string, RunCheck[]>();
  for (const run of scoped.counted) {
    for (const check of run.series.outline.checks ?? []) {
      if (check.outcome !== "failed" && run.series.outline.verdict !== "passed") continue;
      for (const { service } of check.services) if (everFailed.has(service)) append(byService, service, { run, check });
    }
  }
  const open = new Map<string, RunCheck[]>();
  for (const [service, checks] of byService) {
    const alike = indexBy(checks, ({ run, check }) => [`${trackKey(run.series.outline)}\0${check.name}`]);
    const failed = new Set(
      [...alike.values()].flatMap((some) => unclearedFailures(some, runOfCheck, hasFailed, repeatsAndHolds)),
    );
    if (failed.size > 0)
      open.set(
        service,
        checks.filter((one) => failed.has(one)),
      );
  }
  return open;
});

function runOfCheck({ run, check }: RunCheck): [RunRef, number | undefined] {
  return [run, run.series.outline.checks?.indexOf(check)];
}

function hasFailed({ check }: RunCheck): boolean {
  return check.outcome === "failed";
}

/** An experiment can be pointed at another service, and passing there says nothing of the first. */
function repeatsAndHolds(later: RunCheck, failed: RunCheck): boolean {
  const repeated = faultsBefore(later.run.series.outline, later.check);
  const faults = faultsBefore(failed.run.series.outline, failed.check);
  return (
    clearsBreak(later.run, failed.run) &&
    !shortfallOf(repeated, failed.run.series.outline, faults) &&
    faults.every(({ hits }) => hits.every(({ service }) => repeated.some((one) => isOn(service, one))))
  );
}
