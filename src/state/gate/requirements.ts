import { concatMap, firstOfEach } from "../../base/collections.ts";
import { type RunKey, recoveryOf } from "../../model/run-key.ts";
import type { ProofState } from "../../model/states.ts";
import { trackKey } from "../../view/place.ts";
import type { RunRef } from "../../view/series.ts";
import { type Build, slowOnBuild } from "../builds.ts";
import { proofsOf } from "../proofs.ts";
import { slowRecoveries } from "../recovery.ts";
import { broke, passed, type ScopedRuns } from "../scope.ts";
import { runsOn, speaksFor, stateOfOwnFaults } from "../service-state.ts";
import { runsOfPair } from "../trials.ts";
import { type Demand, identityOfLack, type Requirement } from "./demands.ts";
import type { Finding, FindingKind } from "./findings.ts";
import { type Assessment, onBuild } from "./on-build.ts";

/** A demand, and the runs that can meet it. */
export interface Judging {
  readonly demand: Demand;
  readonly scoped: ScopedRuns;
  /** Runs below this key are too old to count as passes. */
  readonly freshFrom: RunKey;
  /** Only passes on this build count. */
  readonly build: Build | undefined;
}

const NONE: readonly never[] = [];

/** Adds to `findings` what a service lacks, other than by being broken. */
export function addUnmet(findings: Finding[], judging: Judging): void {
  let speaking: readonly RunRef[] = NONE;
  for (const requirement of judging.demand.requirements) {
    const { findings: unmet, runs } =
      requirement.to === undefined ? mustHavePassed(judging, requirement) : mustHaveSurvived(judging, requirement);
    for (const finding of unmet) findings.push(finding);
    if (runs.length > 0) speaking = speaking.length > 0 ? speaking.concat(runs) : runs;
  }
  if (speaking.length > 0) for (const finding of mustRecoverInTime(judging, speaking)) findings.push(finding);
}

function shortfall(
  { demand: { service, rule }, scoped, build }: Judging,
  { identity, category }: Pick<Requirement, "identity" | "category">,
  kind: FindingKind,
  run?: RunRef,
  dependency?: Finding["dependency"],
): Finding {
  return { kind, identity, service, run, category, dependency, rule, build, scoped };
}

function mustHavePassed(judging: Judging, requirement: Requirement): Assessment {
  const { state, run, breaks, passes } = stateOfOwnFaults(judging.scoped, judging.demand.service, requirement.category);
  if (!passes)
    return { findings: [shortfall(judging, requirement, state === "unchecked" ? state : "untested", run)], runs: NONE };
  const { scoped, demand, build, freshFrom } = judging;
  const stale = (pass: RunRef): Finding => shortfall(judging, requirement, "stale", pass);
  const onAnyBuild = {
    findings: passes.filter(({ key }) => key < freshFrom).map(stale),
    runs: breaks.length > 0 ? [...passes, ...breaks.map((one) => one.run)] : passes,
  };
  if (!build) return onAnyBuild;
  const speaking = runsOn(scoped, demand.service).filter((one) => speaksFor(one, demand.service, requirement.category));
  return onBuild(scoped, build, freshFrom, onAnyBuild, {
    passes: speaking.filter(passed),
    misses: speaking.filter(broke),
    stale,
    lacking: (one) => shortfall(judging, requirement, "untested", one),
  });
}

function mustHaveSurvived(judging: Judging, requirement: Extract<Requirement, { to: string }>): Assessment {
  const { scoped, demand, build, freshFrom } = judging;
  const { to, category } = requirement;
  const finding = (state: ProofState, run?: RunRef, fell = false): Finding =>
    shortfall(judging, requirement, "dependency", run, { to, state, fell });
  const proof = proofsOf(scoped, demand.service, to).find((one) => one.category === category);
  if (!proof) return { findings: [finding("unproven")], runs: NONE };
  // A break, even a waived one, must not hide that another experiment's proof is stale.
  const places = concatMap(proof.places, (one) => [
    one,
    ...(one.otherwise ?? []).filter(({ checked, fell }) => fell || checked === "during"),
  ]);
  const stale = (pass: RunRef): Finding => finding("stale", pass);
  const findings = concatMap(places, ({ state, fell, run, runs }) =>
    state === "survived" || state === "stale"
      ? runs.filter(({ key }) => key < freshFrom).map(stale)
      : (fell ? runs : [run]).map((one) => finding(state, one, fell)),
  );
  const onAnyBuild = { findings, runs: concatMap(places, ({ runs }) => runs) };
  if (!build) return onAnyBuild;
  return onBuild(scoped, build, freshFrom, onAnyBuild, {
    ...runsOfPair(scoped, { from: demand.service, to, category }),
    stale,
    lacking: (one) => finding("unproven", one),
  });
}

/** `runs` speak for the rule. If none of those that passed has a recovery time, the limit is not shown to be kept. */
function mustRecoverInTime(judging: Judging, runs: readonly RunRef[]): readonly Finding[] {
  const { scoped, demand, build } = judging;
  const limit = demand.rule?.max_recovery_s;
  if (limit === undefined) return NONE;
  const tooSlow = (run: RunRef): Finding => {
    const identity = `slow ${demand.service}\0${trackKey(run.series.outline)}`;
    return shortfall(judging, { identity, category: undefined }, "slow_recovery", run);
  };
  const slow: Finding[] = [];
  for (const run of firstOfEach(runs, ({ series }) => trackKey(series.outline))) {
    const onAnyBuild = slowRecoveries(scoped, run, limit);
    for (const one of onAnyBuild) slow.push(tooSlow(one));
    for (const one of build ? slowOnBuild(scoped, run, build, limit) : NONE)
      if (!onAnyBuild.some(({ key }) => key === one.key)) slow.push({ ...tooSlow(one), onlyOnBuild: true });
  }
  const first = runs.find(passed);
  if (!first || slow.length > 0 || runs.some((run) => passed(run) && recoveryOf(run.key) !== undefined)) return slow;
  const identity = identityOfLack(demand.service, demand.rule, "no_recovery_time");
  const untimed = shortfall(judging, { identity, category: undefined }, "no_recovery_time", first);
  return [build ? { ...untimed, onlyOnBuild: true } : untimed];
}
