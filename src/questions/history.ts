import { derived } from "../base/cache.ts";
import { firstOfEach, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { RunsNewestFirst, ShownExperimentState } from "../state/experiment-state.ts";
import {
  byExperiment,
  experimentOf,
  isBreak,
  isFlaky,
  seriesOf,
  sinceOf,
  statesByPlace,
  worstExperimentFirst,
} from "../state/experiment-state.ts";
import { isConclusive, type ScopedRuns, servicesAimedAt, servicesConcerned, servicesHit } from "../state/scope.ts";
import { appliedTo, servicesInScope, stateOfService, withVerdictFor } from "../state/service-state.ts";
import { placeKey } from "../view/place.ts";
import type { RunRef, Series } from "../view/series.ts";
import { countBefore } from "../view/series.ts";
import { servicesWatched } from "../view/watch-rows.ts";

export interface PlaceHistory extends ShownExperimentState {
  readonly flaky: boolean;
  /** When it came into this state. */
  readonly since: bigint;
}

/** An experiment in the place where it is worst, and in all others. */
export interface History extends PlaceHistory {
  readonly id: string;
  /** Worst first. */
  readonly places: readonly PlaceHistory[];
  readonly runs: number;
  readonly last: RunRef;
  readonly lastPass: RunRef | undefined;
  /** Of the last runs in each place, those whose rollback failed. */
  readonly leftFaults: readonly RunRef[];
  readonly series: readonly Series[];
}

export interface HistoryFilter {
  readonly service?: string;
  readonly experiment?: string;
}

/** Worst first, and the latest change first. With a service, only the runs that aimed at it or watched it speak. */
export function historiesOf(scoped: ScopedRuns, { service, experiment }: HistoryFilter): readonly History[] {
  if (service === undefined && experiment === undefined) return allHistories(scoped);
  // A retired experiment still has a past, for whoever asks for it by name.
  const found =
    experiment === undefined ? countedByService(scoped).get(service) : latestByExperiment(scoped).get(experiment);
  const runs = found ?? [];
  return historiesIn(scoped, service === undefined ? runs : runs.flatMap((run) => aboutService(run, service) ?? []));
}

export interface UnclearedBreak {
  readonly experiment: string;
  readonly service: string;
  /** The check that failed. Without one, the service was hit. */
  readonly check?: string | undefined;
}

/** Breaks that stand although their experiment has since passed: on another service, or without the failed check. */
export function unclearedBreaks(scoped: ScopedRuns, histories: readonly History[], service?: string): UnclearedBreak[] {
  const sound = new Set(histories.flatMap(({ id, state }) => (isBreak(state) ? [] : id)));
  return allBreaks(scoped).filter((one) => sound.has(one.experiment) && (service ?? one.service) === one.service);
}

const allBreaks = derived((scoped: ScopedRuns): readonly UnclearedBreak[] =>
  firstOfEach(
    servicesInScope(scoped).flatMap((service) =>
      stateOfService(scoped, service).breaks.map(({ run, check }) => ({
        experiment: run.series.outline.experiment,
        service,
        check: check?.name,
      })),
    ),
    ({ experiment, service }) => `${experiment}\0${service}`,
  ),
);

/** The run with the verdict that it has for a service. A verdict says nothing of one that the run meant to hit and did not. */
function aboutService(run: RunRef, service: string): RunRef | undefined {
  const { outline } = run.series;
  if (servicesWatched(outline).includes(service)) return run;
  if (!servicesAimedAt(outline).includes(service)) return undefined;
  if (!isConclusive(run)) return run;
  return servicesHit(outline).includes(service) ? withVerdictFor(appliedTo(service, run), run) : undefined;
}

const allHistories = derived((scoped: ScopedRuns) => historiesIn(scoped, scoped.counted));
const countedByService = derived((scoped: ScopedRuns) =>
  indexBy<string | undefined, RunRef>(scoped.counted, ({ series: { outline } }) => servicesConcerned(outline)),
);
const latestByExperiment = derived((scoped: ScopedRuns) =>
  indexBy(scoped.latest, ({ series }) => [series.outline.experiment]),
);

function historiesIn(scoped: ScopedRuns, runs: readonly RunRef[]): History[] {
  // A fault that may still be in place is as urgent as a break.
  const urgent = ({ state, leftFaults }: History): number => Number(isBreak(state) || leftFaults.length > 0);
  return byExperiment(runs)
    .map((own) => historyOf(scoped, own))
    .sort(
      (a, b) =>
        urgent(b) - urgent(a) ||
        worstExperimentFirst(a, b) ||
        +b.flaky - +a.flaky ||
        Number(b.since - a.since) ||
        compareText(a.id, b.id),
    );
}

function historyOf(scoped: ScopedRuns, runs: RunsNewestFirst): History {
  const dated = (shown: ShownExperimentState): PlaceHistory => ({
    flaky: isFlaky(scoped, shown.track),
    since: sinceOf(scoped, shown),
    ...shown,
  });
  const places = statesByPlace(scoped, runs).map(dated);
  const worst =
    places.find(({ state }) => state !== "unproven") ?? dated({ state: "unproven", run: runs[0], track: runs });
  const series = seriesOf(runs);
  return {
    id: experimentOf(runs),
    state: worst.state,
    run: worst.run,
    track: worst.track,
    since: worst.since,
    flaky: places.some(({ flaky }) => flaky),
    places,
    runs: series.reduce((sum, one) => sum + countBefore(one, scoped.bound), 0),
    last: runs[0],
    lastPass: worst.track.find((run) => run.series.outline.verdict === "passed" && run.key <= worst.run.key),
    leftFaults: firstOfEach(runs, ({ series }) => placeKey(series.outline)).filter(
      ({ series }) => series.outline.failed_rollbacks,
    ),
    series,
  };
}
