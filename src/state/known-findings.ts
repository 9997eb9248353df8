import { clearsBreak, runsOfTrack } from "./breaks.ts";
import { type Finding, identityOf } from "./findings.ts";
import { suffered } from "./proofs.ts";
import { type ScopedRuns, servicesHit } from "./scope.ts";

// Whether a finding is no worse than those of an earlier date.

/** It is known if it was there before, no other check fails, and it takes no less of a fault to bring it about. */
export function isKnown(finding: Finding, earlier: readonly Finding[]): boolean {
  const identity = identityOf(finding);
  const same = earlier.filter((one) => identityOf(one) === identity);
  const { kind, run, dependency } = finding;
  const gaveWay = kind === "broke" || (dependency !== undefined && suffered(dependency.state));
  if (!run || !gaveWay) return same.length > 0;
  // Faults that would clear the earlier break, had they passed, are no smaller than its own.
  const asBad = same.filter((one) => one.run && clearsBreak(run, one.run));
  const failedBefore = new Set(asBad.flatMap(checksFailed));
  return asBad.length > 0 && checksFailed(finding).every((name) => failedBefore.has(name));
}

/** Whether a pass in `now` cleared the break that `earlier` showed, so that any break since is a new one. */
export function wasClearedSince({ kind, service, run: broken, check }: Finding, now: ScopedRuns): boolean {
  if (kind !== "broke" || !broken) return false;
  return runsOfTrack(now, broken).some((pass) => {
    const { outline } = pass.series;
    if (pass.key <= broken.key || outline.verdict !== "passed" || !clearsBreak(pass, broken)) return false;
    if (check) return outline.checks?.some(({ name, outcome }) => name === check.name && outcome !== "failed");
    return service === undefined || servicesHit(outline).includes(service);
  });
}

function checksFailed({ kind, run, check }: Finding): string[] {
  if (kind !== "broke") return [];
  const checks = check ? [check] : (run?.series.outline.checks ?? []);
  return checks.flatMap(({ name, outcome }) => (outcome === "failed" ? name : []));
}
