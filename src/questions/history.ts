import { derived } from "../base/cache.ts";
import { compareText } from "../base/text.ts";
import type { Outline } from "../model/outline.ts";
import {
  byEnvironment,
  byExperiment,
  experimentOf,
  isFlaky,
  type RunsNewestFirst,
  type ShownExperimentState,
  seriesOf,
  sinceOf,
  stateOfExperiment,
  worstExperimentFirst,
} from "../state/experiment-state.ts";
import { broke, decidingRuns, type ScopedRuns, servicesAimedAt, servicesHit } from "../state/scope.ts";
import { runsOn } from "../state/service-state.ts";
import { countBefore, type RunRef, type Series } from "../view/series.ts";

export interface History extends ShownExperimentState {
  readonly id: string;
  readonly flaky: boolean;
  readonly runs: number;
  readonly last: RunRef;
  /** When it came into this state. */
  readonly since: bigint;
  readonly lastPass: RunRef | undefined;
  readonly series: readonly Series[];
}

export interface HistoryFilter {
  readonly service?: string;
  readonly experiment?: string;
}

/** Worst first, and the latest change first. With a service, only the runs aimed at it speak. */
export function historiesOf(scoped: ScopedRuns, { service, experiment }: HistoryFilter): readonly History[] {
  if (service === undefined && experiment === undefined) return allHistories(scoped);
  // A retired experiment still has a past, for whoever asks for it by name.
  const runs = (experiment === undefined ? scoped.counted : scoped.latest).filter(
    ({ series: { outline } }) =>
      (experiment === undefined || outline.experiment === experiment) &&
      (service === undefined || speaksOf(outline, service)),
  );
  return historiesIn(scoped, runs);
}

/** Services on which an experiment's break stands although it has since passed, because that was on another. */
export const unclearedBreaks = derived((scoped: ScopedRuns): readonly { experiment: string; service: string }[] => {
  const sound = new Set(allHistories(scoped).flatMap(({ id, run }) => (broke(run) ? [] : id)));
  return scoped.services.flatMap((service) =>
    decidingRuns(runsOn(scoped, service))
      .filter((run) => broke(run) && sound.has(run.series.outline.experiment))
      .map(({ series }) => ({ experiment: series.outline.experiment, service })),
  );
});

/** A verdict says nothing of a service that the run meant to hit and did not. */
function speaksOf(outline: Outline, service: string): boolean {
  const missed = outline.verdict !== "inconclusive" && !servicesHit(outline).includes(service);
  return !missed && servicesAimedAt(outline).includes(service);
}
const allHistories = derived((scoped: ScopedRuns) => historiesIn(scoped, scoped.counted));

function historiesIn(scoped: ScopedRuns, runs: readonly RunRef[]): History[] {
  return byExperiment(runs)
    .map((own) => historyOf(scoped, own))
    .sort(
      (a, b) =>
        worstExperimentFirst(a, b) || +b.flaky - +a.flaky || Number(b.since - a.since) || compareText(a.id, b.id),
    );
}

function historyOf(scoped: ScopedRuns, runs: RunsNewestFirst): History {
  const shown = stateOfExperiment(scoped, runs);
  const series = seriesOf(runs);
  return {
    ...shown,
    id: experimentOf(runs),
    flaky: byEnvironment(runs).some((track) => isFlaky(scoped, track)),
    runs: series.reduce((sum, one) => sum + countBefore(one, scoped.bound), 0),
    last: runs[0],
    since: sinceOf(scoped, shown),
    lastPass: shown.track.find((run) => run.series.outline.verdict === "passed"),
    series,
  };
}
