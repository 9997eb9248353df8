import { derived } from "../base/cache.ts";
import { firstOfEach, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { nameOf } from "../model/graph.ts";
import { judgedFaults, type Outline } from "../model/outline.ts";
import type { Builds } from "../model/run.ts";
import { buildsIn, type RunKey, recoveryOf } from "../model/run-key.ts";
import type { Graph } from "../view/graph.ts";
import { trackKey } from "../view/place.ts";
import type { RunKeys } from "../view/run-keys.ts";
import { type RunRef, seriesOf } from "../view/series.ts";
import { runsOfTrack, uncleared } from "./breaks.ts";
import { makesGoodRecovery, slowAmong } from "./recovery.ts";
import { broke, passed, type ScopedRuns, servicesConcerned } from "./scope.ts";
import { hasMissed } from "./trials.ts";

const MOST_SHOWN = 5;

export interface Build {
  /** An id. */
  readonly service: string;
  readonly version: string;
}

/** A run's versions, by the ids that the topology gives their services. */
export function buildsOf({ aliases }: Graph, key: RunKey): ReadonlyMap<string, string> {
  const [stored, versions] = [buildsIn(key), new Map<string, string>()];
  for (const name in stored) versions.set(aliases.serviceCalled(name), stored[name] ?? "");
  return versions;
}

/** The first few of them, of the services that the run hit or watched. */
export function mainBuilds(graph: Graph, { series, key }: RunRef): [service: string, version: string][] {
  const concerned = servicesConcerned(series.outline);
  const main: [string, string][] = [];
  for (const build of buildsOf(graph, key)) if (concerned.includes(build[0]) && main.push(build) === MOST_SHOWN) break;
  return main;
}

export function shownBuilds(graph: Graph, run: RunRef): Builds | undefined {
  return buildsByName(mainBuilds(graph, run));
}

/** As answers give them. */
export function buildsByName(builds: Iterable<readonly [service: string, version: string]>): Builds | undefined {
  const named = Array.from(builds, ([service, version]) => [nameOf(service), version]);
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

/** The newest run of a series that is known to have been on the build, and that `fits`. */
export function lastOnBuild(
  { graph, bound }: ScopedRuns,
  { series }: RunRef,
  { service, version }: Build,
  fits: (key: RunKey) => boolean = () => true,
): RunRef | undefined {
  const key = keysByVersion(series.runs)
    .get(version)
    ?.findLast((one) => (!bound || one < bound) && fits(one) && buildsOf(graph, one).get(service) === version);
  return key === undefined ? undefined : { series, key };
}

/** Of any service. A team that deploys daily has a new one on almost every run, so a search would read them all. */
const keysByVersion = derived(({ keys }: RunKeys) => indexBy(keys, (key) => new Set(Object.values(buildsIn(key)))));

/** Of the series behind `runs`, the last run of each on the build, newest first. */
export function runsOnBuild(
  scoped: ScopedRuns,
  runs: readonly RunRef[],
  build: Build,
  fits?: (key: RunKey) => boolean,
): RunRef[] {
  return runs.flatMap((run) => lastOnBuild(scoped, run, build, fits) ?? []).sort((a, b) => compareText(b.key, a.key));
}

/** Of the series behind `bad`, the runs on the build that no pass on it has cleared, whatever other builds have done. */
export function unclearedOnBuild(scoped: ScopedRuns, bad: readonly RunRef[], build: Build): RunRef[] {
  const badSeries = new Set(seriesOf(bad));
  return firstOfEach(bad, ({ series }) => trackKey(series.outline)).flatMap((run) =>
    uncleared(
      runsOnBuild(scoped, runsOfTrack(scoped, run), build),
      ({ series }) => badSeries.has(series),
      makesGoodRecovery,
    ),
  );
}

/** The passes on the build in a run's track that took longer than `limit` to recover, with no quick one on it since. */
export function slowOnBuild(scoped: ScopedRuns, run: RunRef, build: Build, limit: number): RunRef[] {
  const isTimed = (key: RunKey): boolean => recoveryOf(key) !== undefined;
  return slowAmong(runsOnBuild(scoped, runsOfTrack(scoped, run).filter(passed), build, isTimed), limit);
}

/** Whether a run's experiment has ever seen the service fail in that run's place. */
export function hasEverCaught(scoped: ScopedRuns, run: RunRef, service: string): boolean {
  return runsOfTrack(scoped, run).some((one) => hasCaught(one, service));
}

/** Whether a run saw a service's check miss, or broke when it hit that service. */
export function hasCaught({ series }: RunRef, service: string): boolean {
  return servicesCaught(series.outline).includes(service);
}

/** The counted failures that caught a service, newest first. */
export function failuresCatching(scoped: ScopedRuns, service: string): readonly RunRef[] {
  return failuresByCaught(scoped).get(service) ?? [];
}

const failuresByCaught = derived(({ counted }: ScopedRuns) =>
  indexBy(counted.filter(broke), ({ series }) => servicesCaught(series.outline)),
);

const servicesCaught = derived((outline: Outline): readonly string[] => {
  const missed = outline.checks.filter(hasMissed).flatMap(({ services }) => services);
  const hit = outline.verdict === "broke" ? judgedFaults(outline).flatMap(({ hits }) => hits) : [];
  return [...new Set([...missed, ...hit].map(({ service }) => service))];
});
