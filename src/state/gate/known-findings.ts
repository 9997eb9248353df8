import type { JsonObject } from "../../base/json.ts";
import { parseTime } from "../../base/time.ts";
import type { ResolvedCheck } from "../../model/outline.ts";
import { recoveryOf } from "../../model/run-key.ts";
import { addedAt } from "../../model/topology.ts";
import { dependencyEdge } from "../../view/dependency-graph.ts";
import { trackKey } from "../../view/place.ts";
import { countBefore, type RunRef } from "../../view/series.ts";
import { clears, runsOfTrack } from "../breaks.ts";
import { isWorseRecovery, makesGoodRecovery } from "../recovery.ts";
import { passed } from "../scope.ts";
import { failedChecks, isAsHard, weaknessOf } from "../strength.ts";
import { hasMissed, trialsOf } from "../trials.ts";
import type { Finding } from "./findings.ts";

/** A finding is known only if that same finding, no worse, has been open ever since the baseline. `earlier` are that date's. */
export function isKnown(finding: Finding, earlier: readonly Finding[]): boolean {
  if (finding.onlyOnBuild) return false;
  const same = earlier.filter((one) => one.identity === finding.identity && one.service === finding.service);
  const { kind, run, dependency } = finding;
  if (run && kind === "broke") return isKnownBreak(finding, run, same);
  if (run && dependency?.fell) return same.some((one) => isKnownMiss(finding, run, one));
  if (run && kind === "slow_recovery") return same.some((one) => isKnownSlowness(finding, run, one));
  if (kind === "rollback_failed") return same.some((one) => runsSince(finding, one).every(leftItsFault));
  if (kind === "no_recovery_time") return same.some((one) => timedPassesSince(finding, one).length === 0);
  // A proof that went stale since is new.
  const isStale = kind === "stale" || dependency?.state === "stale";
  return same.some((one) => (!isStale || one.run?.key === run?.key) && wasThere(one));
}

/** It is worse if it takes less of a fault to bring it about, or if a check fails where it held. */
function isKnownBreak(finding: Finding, run: RunRef, same: readonly Finding[]): boolean {
  const stillOpen = same.filter((one) => {
    const failure = one.run;
    return failure && isNoSooner(run, failure) && !runsSince(finding, one).some((pass) => clears(pass, failure));
  });
  const failedBefore = new Set(stillOpen.flatMap(checksFailed));
  return stillOpen.length > 0 && checksFailed(finding).every((name) => failedBefore.has(name));
}

function checksFailed({ run, check }: Finding): string[] {
  return (check ? [check] : run ? failedChecks(run.series.outline) : []).flatMap(({ name, during, stayed_down }) => [
    ...(during.length > 0 ? [`during ${name}`] : []),
    ...(stayed_down ? [`after ${name}`] : []),
  ]);
}

function isKnownMiss(finding: Finding, run: RunRef, earlier: Finding): boolean {
  const { service, dependency } = finding;
  const missed = earlier.dependency?.fell ? earlier.run?.series.outline : undefined;
  if (!missed || !earlier.run || !isNoSooner(run, earlier.run)) return false;
  const missesIn = ({ series }: RunRef): ResolvedCheck[] =>
    trialsOf(series.outline).flatMap(({ from, to, check }) =>
      from === service && to === dependency?.to && hasMissed(check) ? check : [],
    );
  const checks = missesIn(earlier.run);
  return !runsSince(finding, earlier).some(
    (pass) => passed(pass) && missesIn(pass).length === 0 && !weaknessOf(pass.series.outline, missed, checks),
  );
}

function isKnownSlowness(finding: Finding, run: RunRef, earlier: Finding): boolean {
  const slow = earlier.run;
  if (!slow || !isNoSooner(run, slow) || isWorseRecovery(recoveryOf(run.key) ?? 0, recoveryOf(slow.key) ?? 0))
    return false;
  const limit = finding.rule?.max_recovery_s ?? 0;
  return !timedPassesSince(finding, earlier).some(
    (pass) => (recoveryOf(pass.key) ?? 0) <= limit && makesGoodRecovery(pass, slow),
  );
}

/** Whether a run is of the same track as an earlier one, and took faults that were no smaller. */
function isNoSooner({ series: { outline } }: RunRef, { series: { outline: earlier } }: RunRef): boolean {
  return trackKey(outline) === trackKey(earlier) && isAsHard(outline, earlier);
}

/** The newest run of each series that has run since an earlier finding's run, in that run's track. */
function runsSince({ scoped }: Finding, { run }: Finding): readonly RunRef[] {
  return run ? runsOfTrack(scoped, run).filter(({ key }) => key > run.key) : [];
}

function timedPassesSince(finding: Finding, earlier: Finding): RunRef[] {
  return runsSince(finding, earlier)
    .filter(passed)
    .flatMap(({ series }) =>
      series.runs.keys
        .slice(countBefore(series, earlier.run?.key), countBefore(series, finding.scoped.bound))
        .flatMap((key) => (recoveryOf(key) === undefined ? [] : { series, key })),
    );
}

function leftItsFault({ series }: RunRef): boolean {
  return series.outline.failed_rollbacks !== undefined;
}

/** Whether the service and the dependency of a baseline's finding existed then. The topology itself is always today's. */
function wasThere({ service = "", dependency, scoped }: Finding): boolean {
  const { graph, scope } = scoped;
  const isAddedLater = (attrs: JsonObject = {}): boolean =>
    (parseTime(addedAt(attrs) ?? "") ?? 0n) > (scope.asOf ?? 0n);
  return (
    scoped.services.includes(service) &&
    !isAddedLater(graph.nodes.get(service)?.attrs) &&
    !(dependency && isAddedLater(dependencyEdge(graph, service, dependency.to)?.attrs))
  );
}
