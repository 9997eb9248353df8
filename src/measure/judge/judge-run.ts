import { derived } from "../../base/cache.ts";
import { compact, indexBy } from "../../base/collections.ts";
import { compareText } from "../../base/text.ts";
import {
  type Ground,
  type MeasuredRole,
  type MeasuredService,
  type Measurement,
  meaningOf,
  ROLES,
} from "../../model/telemetry/measurement.ts";
import type { RequestCounts } from "../counts.ts";
import { overlapOf } from "../intervals.ts";
import type { Limits } from "../names.ts";
import type { PlannedRun, PlannedService, TimedFault } from "../plan.ts";
import { FEWEST_CALLS, followedFault, leftNoTrace, leftTrace, recoveryTimeOf } from "./effects.ts";
import { figuresOf, requestsIn, sumOf } from "./figures.ts";
import { Paths } from "./paths.ts";
import { extraOf, FEWEST_MET } from "./rule.ts";
import { callersIn, type Judged, judgeViews, type Views, versionIn, viewsOf } from "./views.ts";

export interface RunJudgement {
  readonly measurement: Measurement;
  /** What later samples could still change: an outcome, or only the time to recover. */
  readonly awaits?: "outcome" | "recovery";
}

/** Judges each service from its counts, and works out what that shows of its pair with each service hit. */
export function judgeRun(
  run: PlannedRun,
  counts: readonly RequestCounts[],
  services: readonly PlannedService[],
  limitsOf: (service: string) => Limits,
): RunJudgement {
  const hit = new Set(run.faults.flatMap(({ hits }) => hits));
  const began = Math.min(...run.faults.map(({ from }) => from));
  const overTime = derived((one: RequestCounts) => ({ ...one, ...one.timeline() }));
  const byService = indexBy(counts, ({ service }) => [service]);
  const views = new Map<string, Views>();
  const viewOf = (service: string): Views => {
    const known = views.get(service) ?? viewsOf((byService.get(service) ?? []).map(overTime), run, hit);
    views.set(service, known);
    return known;
  };
  const paths = new Paths(services);
  for (const one of counts)
    if (one.caller && (one.calm || overTime(one).stretches.some(({ requests }) => requests > 0)))
      paths.add(one.caller, one.service);
  const above = new Map([...hit].map((service) => [service, paths.above(service)]));
  const dependents = new Set([...above.values()].flatMap((some) => [...some]));
  const below = paths.below([...hit]);

  const overlapped = run.others.some((other) => run.faults.some((fault) => overlapOf(fault, other) > 0));
  const extraOfHit = [...hit].reduce((sum, service) => {
    const figures = viewOf(service).callers ?? viewOf(service).own;
    return sum + (figures ? extraOf(figures) : 0);
  }, 0);
  // A service with no path is kept only if it failed, which it cannot have without a bad request or a restart.
  const suspects = counts
    .filter(({ calm }) => !calm)
    .map(overTime)
    .flatMap(({ service, stretches, restarts }) =>
      restarts?.length || stretches.some(({ bad, to }) => bad > 0 && to > began) ? service : [],
    );
  const judged = new Map(
    [...new Set([...dependents, ...suspects])].map((id) => [
      id,
      judgeViews(viewOf(id), { ...limitsOf(id), overlapped, extraOfHit: hit.has(id) ? 0 : extraOfHit }),
    ]),
  );

  // One-offs are over at once, so recovery from them counts from their start.
  const ended = Math.max(...run.faults.map(({ from, to, one_off }) => (one_off ? from : to)));
  const roleOf = (service: string, { ground, figures }: Judged): MeasuredRole => {
    if (hit.has(service)) return paths.isFrontDoor(service) ? "front_door" : "hit";
    if (dependents.has(service)) return "dependent";
    const mayBeHidden = figures && ground === "bad_requests" && !overlapped && !below.has(service);
    return mayBeHidden && followedFault(figures, limitsOf(service).tolerance, ended) ? "hidden" : "bystander";
  };
  /** Traffic also vanishes when it is a caller that is in trouble. */
  const groundFor = (service: string, { ground }: Judged): Ground => {
    if (ground !== "collapsed") return ground;
    const isInTrouble = (caller: string): boolean => hit.has(caller) || showsHarm(judged.get(caller));
    const isExplained = [...paths.above(service)].some((caller) => caller !== service && isInTrouble(caller));
    return isExplained || !dependents.has(service) ? "fell" : ground;
  };
  const reached = new Map(
    run.faults.map((fault) => [fault, new Map(fault.hits.map((id) => [id, callingTo(id, fault, run, paths, viewOf)]))]),
  );
  const withstands = (service: string, { figures }: Judged, fault: TimedFault): boolean => {
    if (!figures || requestsIn(figures.stretches.during, [fault]) * fault.filled < FEWEST_MET) return false;
    const needed = fault.hits.filter((id) => above.get(id)?.has(service));
    return needed.length > 0 && needed.every((id) => reached.get(fault)?.get(id)?.has(service));
  };

  const kept = [...judged].flatMap(([service, one]) => {
    const [role, ground] = [roleOf(service, one), groundFor(service, one)];
    if (role === "bystander" && meaningOf(ground).outcome !== "failed") return [];
    const { during, before, stretches } = one.figures ?? {};
    const after = stretches?.after.length ? sumOf(stretches.after) : undefined;
    const { slow_ms, tolerance } = limitsOf(service);
    const under = run.faults.filter((fault) =>
      meaningOf(ground).outcome === "failed"
        ? role !== "dependent" || fault.hits.length === 0 || fault.hits.some((id) => above.get(id)?.has(service))
        : ground === "steady" && withstands(service, one, fault),
    );
    const measured = compact<MeasuredService>({
      service,
      role,
      ground,
      requests: Math.round(during?.requests ?? 0),
      bad: Math.round(during?.bad ?? 0),
      baseline_requests: Math.round(before?.requests ?? 0),
      baseline_bad: Math.round(before?.bad ?? 0),
      after_requests: after && Math.round(after.requests),
      after_bad: after && Math.round(after.bad),
      slow_ms,
      under: under.map(({ rank }) => rank),
      version: versionIn(viewOf(service), run),
    });
    const { figures } = one;
    const recovered = figures && hadBadRequests(measured) ? recoveryTimeOf(figures, tolerance) : undefined;
    return { measured, figures, recovered };
  });

  const failing = kept.filter(({ measured }) => hadBadRequests(measured));
  const harmed = failing.filter(({ measured }) => measured.role !== "bystander");
  const recovered = Math.max(...harmed.map((one) => one.recovered ?? Infinity));
  const ranksWhere = (shows: (fault: TimedFault, views: Views) => boolean): number[] =>
    run.faults
      .filter((fault) => fault.hits.length > 0 && fault.hits.every((id) => shows(fault, viewOf(id))))
      .map(({ rank }) => rank);
  const measurement = compact<Measurement>({
    aim: run.aim,
    services: kept
      .map(({ measured }) => measured)
      .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || compareText(a.service, b.service)),
    missed: ranksWhere(leftNoTrace),
    confirmed: overlapped ? [] : ranksWhere(leftTrace),
    overlapped: overlapped || undefined,
    recovery_s: Number.isFinite(recovered) ? Math.max(0, Math.round((recovered - ended) / 1000)) : undefined,
  });
  const mayYetBeHidden = failing.some(({ measured, recovered }) => measured.role === "bystander" && !recovered);
  const isOpen = kept.some(({ figures, measured }) => figures && !figures.closed && measured.role !== "hit");
  const mayYetCollapse = kept.some(({ figures, measured }) => measured.ground === "fell" && !figures?.rateAfter);
  const nothingClosed = !kept.some(({ figures }) => figures?.closed);
  if (isOpen || nothingClosed || mayYetBeHidden) return { measurement, awaits: "outcome" };
  return { measurement, awaits: recovered === Infinity || mayYetCollapse ? "recovery" : undefined };
}

/** A run has not recovered before these have stopped, even if they began only after the fault. */
function hadBadRequests({ ground }: MeasuredService): boolean {
  return ground === "bad_requests" || ground === "failed_later";
}

function showsHarm(judged: Judged | undefined): boolean {
  const meaning = judged && meaningOf(judged.ground);
  return meaning?.outcome === "failed" || meaning?.lack === "clarity";
}

/**
 * The services whose calls are shown to reach the one that a fault hit, and that service itself. Where a service's
 * callers are counted, only those with enough calls lead to it. Otherwise all do, if it had enough calls of its own.
 */
function callingTo(
  target: string,
  fault: TimedFault,
  run: PlannedRun,
  paths: Paths,
  viewOf: (service: string) => Views,
): ReadonlySet<string> {
  const isEnough = (rate: number): boolean => rate * (fault.to - fault.from) * fault.filled >= FEWEST_CALLS;
  const found = new Set([target]);
  for (const service of found) {
    const views = viewOf(service);
    const counted = callersIn(views);
    const rateOf = (caller: string): number =>
      figuresOf(
        views.counts.filter((counts) => counts.caller === caller),
        run,
      ).lastRate;
    const rate = views.own?.lastRate ?? (service === target ? 0 : Infinity);
    const callers =
      counted.length > 0
        ? counted.filter((caller) => !found.has(caller) && isEnough(rateOf(caller)))
        : paths.callersOf(service).filter(() => isEnough(rate));
    for (const caller of callers) found.add(caller);
  }
  return found;
}
