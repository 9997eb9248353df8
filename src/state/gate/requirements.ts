import { concatMap, firstOfEach } from "../../base/collections.ts";
import type { Acceptance, Rule } from "../../model/policy.ts";
import type { Category } from "../../model/run.ts";
import { type RunKey, recoveryOf } from "../../model/run-key.ts";
import type { ProofState } from "../../model/states.ts";
import { directDependencies } from "../../view/dependency-graph.ts";
import { trackKey } from "../../view/place.ts";
import type { RunRef } from "../../view/series.ts";
import { type Build, slowOnBuild } from "../builds.ts";
import { proofsOf } from "../proofs.ts";
import { slowRecoveries } from "../recovery.ts";
import { broke, passed, type ScopedRuns } from "../scope.ts";
import { runsOn, speaksFor, stateOfOwnFaults } from "../service-state.ts";
import { runsOfPair } from "../trials.ts";
import type { Finding, FindingKind } from "./findings.ts";
import { type Assessment, onBuild } from "./on-build.ts";
import { acceptanceOfPair } from "./waivers.ts";

/** What the gate asks of one service. Without a rule, or with one that lists nothing, it must have passed. */
export interface Demand {
  readonly scoped: ScopedRuns;
  readonly service: string;
  readonly rule: Rule | undefined;
  /** Only passes on this build count. */
  readonly build: Build | undefined;
  /** Runs below this key are too old to count as passes. */
  readonly freshFrom: RunKey;
}

/** Adds to `findings` what a service lacks, other than by being broken. */
export function addUnmet(findings: Finding[], demand: Demand, acceptances: readonly Acceptance[]): void {
  const { scoped, service, rule } = demand;
  const runs: RunRef[] = [];
  const add = (assessment: Assessment): void => {
    for (const finding of assessment.findings) findings.push(finding);
    for (const run of assessment.runs) runs.push(run);
  };
  if (!rule?.categories?.length && !rule?.dependencies?.length) add(mustHavePassed(demand, undefined));
  for (const category of rule?.categories ?? []) add(mustHavePassed(demand, category));
  if (rule?.dependencies)
    for (const to of directDependencies(scoped.graph, service))
      for (const category of rule.dependencies)
        if (!acceptanceOfPair(scoped.graph, acceptances, { from: service, to, category }))
          add(mustHaveSurvived(demand, to, category));
  if (runs.length > 0) findings.push(...mustRecoverInTime(demand, runs));
}

function shortfall(
  { scoped, service, rule, build }: Demand,
  kind: FindingKind,
  run: RunRef | undefined,
  category?: Category,
  dependency?: Finding["dependency"],
): Finding {
  return { kind, service, run, category, dependency, rule, build, scoped };
}

function mustHavePassed(demand: Demand, category: Category | undefined): Assessment {
  const { scoped, service, build, freshFrom } = demand;
  const { state, run, breaks, passes } = stateOfOwnFaults(scoped, service, category);
  if (!passes)
    return { findings: [shortfall(demand, state === "unchecked" ? state : "untested", run, category)], runs: [] };
  const stale = (pass: RunRef): Finding => shortfall(demand, "stale", pass, category);
  const onAnyBuild = {
    findings: passes.filter(({ key }) => key < freshFrom).map(stale),
    runs: [...passes, ...breaks.map((one) => one.run)],
  };
  if (!build) return onAnyBuild;
  const speaking = runsOn(scoped, service).filter((one) => speaksFor(one, service, category));
  return onBuild(scoped, build, freshFrom, onAnyBuild, {
    passes: speaking.filter(passed),
    misses: speaking.filter(broke),
    stale,
    lacking: (one) => shortfall(demand, "untested", one, category),
  });
}

function mustHaveSurvived(demand: Demand, to: string, category: Category): Assessment {
  const { scoped, service, build, freshFrom } = demand;
  const proof = proofsOf(scoped, service, to).find((one) => one.category === category);
  // A break, even a waived one, must not hide that another experiment's proof is stale.
  const places = concatMap(proof?.places ?? [], (one) => [
    one,
    ...(one.otherwise ?? []).filter(({ checked, fell }) => fell || checked === "during"),
  ]);
  const finding = (state: ProofState, run?: RunRef, fell = false): Finding =>
    shortfall(demand, "dependency", run, category, { to, state, fell });
  if (places.length === 0) return { findings: [finding("unproven")], runs: [] };
  const stale = (pass: RunRef): Finding => finding("stale", pass);
  const findings = concatMap(places, ({ state, fell, run, runs }) =>
    state === "survived" || state === "stale"
      ? runs.filter(({ key }) => key < freshFrom).map(stale)
      : (fell ? runs : [run]).map((one) => finding(state, one, fell)),
  );
  const onAnyBuild = { findings, runs: concatMap(places, ({ runs }) => runs) };
  if (!build) return onAnyBuild;
  return onBuild(scoped, build, freshFrom, onAnyBuild, {
    ...runsOfPair(scoped, { from: service, to, category }),
    stale,
    lacking: (one) => finding("unproven", one),
  });
}

/** `runs` speak for the rule. If none of those that passed has a recovery time, the limit is not shown to be kept. */
function mustRecoverInTime(demand: Demand, runs: readonly RunRef[]): Finding[] {
  const limit = demand.rule?.max_recovery_s;
  if (limit === undefined) return [];
  const { scoped, build } = demand;
  const passes = runs.filter(passed);
  const tooSlow = (run: RunRef): Finding => shortfall(demand, "slow_recovery", run);
  const tracks = firstOfEach(runs, ({ series }) => trackKey(series.outline));
  const slow = concatMap(tracks, (run) => {
    const onAnyBuild = slowRecoveries(scoped, run, limit);
    const onlyOnBuild = (build ? slowOnBuild(scoped, run, build, limit) : []).filter(
      ({ key }) => !onAnyBuild.some((one) => one.key === key),
    );
    return [...onAnyBuild.map(tooSlow), ...onlyOnBuild.map((one): Finding => ({ ...tooSlow(one), onlyOnBuild: true }))];
  });
  const [first] = passes;
  if (first && slow.length === 0 && passes.every(({ key }) => recoveryOf(key) === undefined))
    return [{ ...shortfall(demand, "no_recovery_time", first), ...(build && { onlyOnBuild: true }) }];
  return slow;
}
