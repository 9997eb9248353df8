import { derived } from "../base/cache.ts";
import { firstOfEach, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { type Break, newestBreaksOf } from "../state/breaks.ts";
import type { RunsNewestFirst, ShownExperimentState, Speaks } from "../state/experiment-state.ts";
import {
  byExperiment,
  experimentOf,
  isBreak,
  isFlaky,
  sinceOf,
  statesByPlace,
  worstExperimentFirst,
} from "../state/experiment-state.ts";
import { broke, isConclusive, type ScopedRuns, servicesAimedAt, servicesHit } from "../state/scope.ts";
import { runsConcerning, speaksFor } from "../state/service-state.ts";
import { placeKey } from "../view/place.ts";
import { countBefore, type RunRef } from "../view/series.ts";
import { servicesWatched } from "../view/watch-rows.ts";

export interface PlaceHistory extends ShownExperimentState {
  readonly flaky: boolean;
  /** When it came into this state. */
  readonly since: bigint;
  readonly lastPass: RunRef | undefined;
}

/** An experiment in the place where it is worst, and in all others. */
export interface History extends PlaceHistory {
  readonly id: string;
  /** Worst first. */
  readonly places: readonly PlaceHistory[];
  readonly runs: number;
  readonly last: RunRef;
  /** Of the last runs in each place, those whose rollback failed. */
  readonly leftFaults: readonly RunRef[];
  /** The newest run of each of its series, newest first. */
  readonly latest: readonly RunRef[];
}

export interface HistoryFilter {
  readonly service?: string;
  readonly experiment?: string;
}

/** Worst first, and the latest change first. With a service, only the runs that aimed at it or watched it count. */
export function historiesOf(scoped: ScopedRuns, { service, experiment }: HistoryFilter): readonly History[] {
  if (service === undefined && experiment === undefined) return allHistories(scoped);
  // A retired experiment is listed only when it is asked for by name.
  const runs =
    experiment === undefined
      ? runsConcerning(scoped, service ?? "")
      : (latestByExperiment(scoped).get(experiment) ?? []);
  if (service === undefined) return historiesIn(scoped, runs);
  const watches = ({ series }: RunRef): boolean => servicesWatched(series.outline).includes(service);
  // A verdict says nothing of a service that the run meant to hit and did not.
  const concerns = (run: RunRef): boolean =>
    watches(run) || (isConclusive(run) ? servicesHit : servicesAimedAt)(run.series.outline).includes(service);
  return historiesIn(scoped, runs.filter(concerns), (run) => watches(run) || speaksFor(run, service));
}

const allHistories = derived((scoped: ScopedRuns) => historiesIn(scoped, scoped.counted));
const latestByExperiment = derived((scoped: ScopedRuns) =>
  indexBy(scoped.latest, ({ series }) => [series.outline.experiment]),
);

function historiesIn(scoped: ScopedRuns, runs: readonly RunRef[], speaks?: Speaks): History[] {
  // A fault that may still be in place is as urgent as a break.
  const urgent = ({ state, leftFaults }: History): number => Number(isBreak(state) || leftFaults.length > 0);
  return byExperiment(runs)
    .map((own) => historyOf(scoped, own, speaks))
    .sort(
      (a, b) =>
        urgent(b) - urgent(a) ||
        worstExperimentFirst(a, b) ||
        +b.flaky - +a.flaky ||
        Number(b.since - a.since) ||
        compareText(a.id, b.id),
    );
}

function historyOf(scoped: ScopedRuns, runs: RunsNewestFirst, speaks?: Speaks): History {
  const dated = (shown: ShownExperimentState): PlaceHistory => ({
    flaky: isFlaky(scoped, shown.track),
    since: sinceOf(scoped, shown),
    lastPass: shown.track.find((run) => run.series.outline.verdict === "passed" && run.key <= shown.run.key),
    ...shown,
  });
  const places = statesByPlace(scoped, runs, speaks).map(dated);
  const worst =
    places.find(({ state }) => state !== "unproven") ?? dated({ state: "unproven", run: runs[0], track: runs });
  return {
    id: experimentOf(runs),
    state: worst.state,
    run: worst.run,
    track: worst.track,
    since: worst.since,
    flaky: places.some(({ flaky }) => flaky),
    places,
    runs: runs.reduce((sum, { series }) => sum + countBefore(series, scoped.bound), 0),
    last: runs[0],
    lastPass: worst.lastPass,
    leftFaults: firstOfEach(runs, ({ series }) => placeKey(series.outline)).filter(
      ({ series }) => series.outline.failed_rollbacks,
    ),
    latest: runs,
  };
}

/** An experiment's newest `most` breaks, in every place where a run of this history broke. Newest first. */
export function newestBreaks(scoped: ScopedRuns, { places }: History, most: number): Break[] {
  return places
    .filter(({ track }) => track.some(broke))
    .flatMap(({ run }) => newestBreaksOf(scoped, run, most))
    .sort((a, b) => compareText(b.opened.key, a.opened.key))
    .slice(0, most);
}
