import { derived } from "../base/cache.ts";
import { concatMap, firstOfEach } from "../base/collections.ts";
import { nameOf } from "../model/graph.ts";
import { faultsBefore, type Injection, isOn, judgedFaults } from "../model/outline.ts";
import type { Category } from "../model/run.ts";
import { type FaultSize, isSmaller } from "../model/size.ts";
import type { Familiarity, KnownActions } from "../state/actions/known-actions.ts";
import { type Action, actionOf } from "../state/actions/untested-actions.ts";
import { decidingRuns } from "../state/breaks.ts";
import { type Build, lastOnBuild } from "../state/builds.ts";
import { fails, type JudgedFinding, type ListedFinding, partsOf } from "../state/gate/gate.ts";
import { proofsOf, shallowTrials } from "../state/proofs.ts";
import { isConclusive, passed, runsInScope, type ScopedRuns } from "../state/scope.ts";
import { appliedTo, coverageOf, runsConcerning, runsOn, speaksFor, stateOfOwnFaults } from "../state/service-state.ts";
import { isAsHard } from "../state/strength.ts";
import { runsOfPair } from "../state/trials.ts";
import { dependenciesOf, dependentsOf } from "../view/dependency-graph.ts";
import { type Place, placeOf, trackKey } from "../view/place.ts";
import type { RunRef } from "../view/series.ts";
import { servicesFailed } from "../view/watch-rows.ts";
import type { Dependency } from "./dependencies.ts";

// What is worth running, before any of it is ranked.

/** The order in which to try what is untested: the commonest failures first. */
const CATEGORY_ORDER: readonly Category[] = ["outage", "latency", "network", "resource", "dns", "data", "clock"];

export interface Suggestion extends Action {
  /** `repeat` has passed before, but not as the gate needs it. `widen` is a further category on a service that was tested. */
  readonly need: "broke" | "recovered" | "stale" | "repeat" | "unchecked" | "untested" | "unproven" | "widen";
  /** The finding of the gate that a pass would clear. */
  readonly finding?: JudgedFinding;
  /** Where to run it. */
  readonly place?: Place;
  readonly tool: string;
  /** The service to hit. Empty for a run that names none. */
  readonly service: string;
  readonly category: Category;
  /** The service whose dependency on that one the run would test. */
  readonly watching?: string;
  /** The run to repeat. */
  readonly run?: RunRef;
  /** Of its fault. */
  readonly size?: FaultSize;
  readonly familiarity?: Familiarity;
}

/** The runs that would clear a finding. None can mend a rule. */
export function runsToClear(listed: ListedFinding, knownActions: KnownActions): Suggestion[] {
  if (!listed.merged) return runToClear(listed, knownActions);
  const parts = partsOf(listed);
  const failing = parts.filter(fails);
  const open = firstOfEach(failing.length > 0 ? failing : parts, ({ run }) => run?.key);
  // A pass at 2,000 ms also clears the failure at 800 ms, so only the hardest runs of each track are repeated.
  const hardest: JudgedFinding[] = [];
  for (const part of open) {
    if (hardest.some((kept) => standsFor(kept.run, part.run))) continue;
    hardest.splice(0, Infinity, ...hardest.filter((kept) => !standsFor(part.run, kept.run)), part);
  }
  return concatMap(hardest, (finding) => runToClear(finding, knownActions));
}

function standsFor(run: RunRef | undefined, other: RunRef | undefined): boolean {
  if (!run || !other) return false;
  const [one, two] = [run.series.outline, other.series.outline];
  return trackKey(one) === trackKey(two) && isAsHard(one, two);
}

function runToClear(finding: JudgedFinding, knownActions: KnownActions): Suggestion[] {
  const { kind, service, run, check, category, dependency } = finding;
  if (kind === "rule") return [];
  if (!run) return firstRunFor(finding, knownActions);
  const { outline } = run.series;
  const hit = dependency?.to ?? service ?? "";
  const own = appliedTo(hit, run).filter((fault) => (category ?? fault.category) === fault.category);
  const faults = check ? faultsBefore(outline, check) : own.length > 0 ? own : outline.injections;
  if (kind === "broke") {
    const watching = check ? service : servicesFailed(outline).find((id) => id !== service);
    return rerunOf(run, faults, { need: "broke", watching, finding }, service);
  }
  const state = dependency?.state ?? kind;
  const need = state === "recovered" || state === "stale" || state === "unchecked" ? state : "repeat";
  return rerunOf(
    run,
    faults,
    {
      need,
      finding,
      watching: faults.some((fault) => isOn(service ?? "", fault)) && !dependency ? undefined : service,
    },
    hit,
  );
}

/** For what no run in the finding's environment has shown. An experiment that exists is better than a new one. */
function firstRunFor(finding: JudgedFinding, knownActions: KnownActions): Suggestion[] {
  const { scoped, service = "", category, dependency } = finding;
  const { environment } = scoped.scope;
  const place = environment === undefined ? {} : { environment };
  const [hit, watching] = dependency ? [dependency.to, service] : [service, undefined];
  const everywhere = inAllEnvironments(scoped);
  const existing =
    (dependency && category
      ? runsOfPair(everywhere, { from: service, to: hit, category }).passes[0]
      : runToRepeatOn(everywhere, hit, category)) ??
    (dependency &&
      shallowTrials(everywhere)
        .get(service)
        ?.find(({ to, fault }) => to === hit && fault.category === category)?.run);
  if (existing) {
    const faults = appliedTo(hit, existing).filter((fault) => (category ?? fault.category) === fault.category);
    const aim = { need: "repeat", watching, finding, place: environment === undefined ? undefined : place } as const;
    return rerunOf(existing, faults, aim, hit);
  }
  const chosen = category ?? untriedFaults(scoped, knownActions, hit)[0]?.category ?? "outage";
  const {
    tool = "manual",
    plugin = "manual",
    action = `${chosen} fault`,
    familiarity,
  } = knownActions.choose(hit, chosen) ?? {};
  const need = runsOn(scoped, hit).length === 0 ? "untested" : dependency ? "unproven" : "widen";
  const watched = watching ?? unprovenDependent(scoped, hit);
  return [
    { need, finding, service: hit, category: chosen, watching: watched, place, tool, plugin, action, familiarity },
  ];
}

/** An experiment that has passed a fault on the service, or else one that broke under it. */
function runToRepeatOn(scoped: ScopedRuns, service: string, category: Category | undefined): RunRef | undefined {
  const { passes, run } = stateOfOwnFaults(scoped, service, category);
  return passes && (passes[0] ?? run);
}

const inAllEnvironments = derived((scoped: ScopedRuns) =>
  runsInScope(scoped.graph, { ...scoped.scope, environment: undefined }),
);

/** Of the services that depend on one and have no proof of that, the most used. */
function unprovenDependent(scoped: ScopedRuns, service: string): string | undefined {
  const dependents = dependenciesOf(scoped.graph).neededBy.get(service) ?? [];
  return dependents
    .filter((from) => from !== service && proofsOf(scoped, from, service).length === 0)
    .sort((a, b) => dependentsOf(scoped.graph, b) - dependentsOf(scoped.graph, a))[0];
}

/** The runs on a service that went stale or proved nothing. */
export function reruns(scoped: ScopedRuns, service: string): Suggestion[] {
  const speaking = runsOn(scoped, service).filter((run) => speaksFor(run, service));
  const stale = decidingRuns(scoped, speaking).filter((run) => scoped.isStale(run));
  return [
    ...stale.flatMap((run) => rerunOf(run, appliedTo(service, run), { need: "stale" }, service)),
    ...[...coverageOf(scoped, service)].flatMap(([category, { state, run }]) => {
      if (!run || (state !== "stale" && state !== "unchecked")) return [];
      const faults = appliedTo(service, run).filter((fault) => fault.category === category);
      return rerunOf(run, faults, { need: state }, service);
    }),
  ];
}

/** The experiments that hit or watch a service, and have not passed on its build. */
export function rerunsForBuild(scoped: ScopedRuns, build: Build): Suggestion[] {
  const { service } = build;
  const runs = runsConcerning(scoped, service).filter(isConclusive);
  const done = new Set(
    runs.flatMap((run) => (passed(run) && lastOnBuild(scoped, run, build) ? run.series.outline.experiment : [])),
  );
  return firstOfEach(runs, ({ series }) => series.outline.experiment)
    .filter(({ series }) => !done.has(series.outline.experiment))
    .flatMap((run) => rerunOf(run, judgedFaults(run.series.outline), { need: "repeat", watching: service }, service));
}

/** It is named after the fault that was blamed, or else the largest. That is on `service`, if it hit that one. */
function rerunOf(
  run: RunRef,
  faults: readonly Injection[],
  aim: Pick<Suggestion, "need" | "watching" | "finding" | "place">,
  service?: string,
): Suggestion[] {
  const { outline } = run.series;
  const rank = ({ fault, unchecked }: Injection): number =>
    2 * +outline.causes.some((cause) => cause.fault === fault) + +!unchecked;
  const [injection] = faults.toSorted(
    (a, b) => rank(b) - rank(a) || +isSmaller(a.size, b.size) - +isSmaller(b.size, a.size),
  );
  if (!injection) return [];
  const hit =
    service !== undefined && isOn(service, injection) ? service : (injection.hits[0]?.service ?? service ?? "");
  const { plugin, action } = actionOf(injection) || { plugin: outline.tool, action: nameOf(injection.fault) };
  const { category, size } = injection;
  const watching = aim.watching === hit ? undefined : aim.watching;
  const { need, finding, place = placeOf(outline) } = aim;
  return [{ need, finding, service: hit, category, watching, place, tool: outline.tool, plugin, action, size, run }];
}

/** A fault for each category that was never applied to a service, those at hand first. */
export function untriedFaults(scoped: ScopedRuns, knownActions: KnownActions, service: string): Suggestion[] {
  const coverage = coverageOf(scoped, service);
  const need = runsOn(scoped, service).length === 0 ? "untested" : "widen";
  const atHand = ({ familiarity }: Suggestion): number =>
    familiarity === "new" ? 0 : familiarity === "installed" ? 1 : 2;
  return CATEGORY_ORDER.flatMap((category): Suggestion[] => {
    const choice = coverage.get(category)?.state === "untested" && knownActions.choose(service, category);
    if (!choice) return [];
    const { plugin, action, tool, familiarity } = choice;
    return [{ plugin, action, tool, familiarity, need, service, category }];
  }).sort((a, b) => atHand(b) - atHand(a));
}

/** For dependencies that only recovered or are unproven. Of the unproven ones on a service, the most used one stands for all. */
export function dependencyTests(
  scoped: ScopedRuns,
  knownActions: KnownActions,
  dependencies: readonly Dependency[],
): Suggestion[] {
  const recovered = dependencies.flatMap(({ from, to, proofs }) =>
    proofs
      .filter(({ state }) => state === "recovered")
      .flatMap(({ run, category }) => {
        const faults = appliedTo(to, run).filter((fault) => fault.category === category);
        return rerunOf(run, faults, { need: "recovered", watching: from }, to);
      }),
  );
  const unproven = dependencies
    .filter(({ state }) => state === "unproven")
    .sort((a, b) => dependentsOf(scoped.graph, b.from) - dependentsOf(scoped.graph, a.from));
  const firstTests = firstOfEach(unproven, ({ to }) => to).flatMap(({ from, to }): Suggestion[] => {
    const [untried] = untriedFaults(scoped, knownActions, to);
    if (untried?.need === "untested") return [{ watching: from, ...untried }];
    const outage = knownActions.choose(to, "outage");
    return outage ? [{ need: "unproven", service: to, category: "outage", watching: from, ...outage }] : [];
  });
  return [...recovered, ...firstTests];
}
