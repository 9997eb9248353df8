import type { TelemetryNames } from "../names.ts";
import { addPart, type Histogram, histogramKey } from "./histograms.ts";
import type { Parties, Row } from "./rows.ts";
import type { FetchedSeries, Samples } from "./samples.ts";
import { targetOf } from "./targets.ts";

/** The series of one row in which one target counts the same service's requests. */
export interface SeriesGroup {
  readonly parties: Parties;
  readonly row: Row;
  readonly target: string;
  readonly counters: { readonly samples: Samples; readonly counts: boolean; readonly failed: boolean }[];
  readonly histograms: Histogram[];
  tellsFailures: boolean;
}

/** Leaves out the series of health routes and of unknown services, whose names are added to `unmatched`. */
export function groupSeries(
  row: Row,
  all: readonly FetchedSeries[],
  names: TelemetryNames,
  unmatched: Set<string>,
): SeriesGroup[] {
  const { requests, failures, duration = "", unit } = row.convention;
  const groups = new Map<string, SeriesGroup>();
  const placeFor = ({ metric }: FetchedSeries): { group: SeriesGroup; histogram: Histogram } | null => {
    const parties = row.has(metric) ? row.partiesOf(metric, names, unmatched) : undefined;
    if (!parties) return null;
    const target = targetOf(metric);
    const key = `${target}\0${parties.service}\0${parties.caller}\0${parties.version}\0${parties.site}\0${parties.group}`;
    const group = groups.get(key) ?? { parties, row, target, counters: [], histograms: [], tellsFailures: false };
    const histogram = { bound: Infinity, failed: row.isFailure(metric) };
    groups.set(key, group);
    group.tellsFailures ||= row.tellsFailures(metric);
    group.histograms.push(histogram);
    return { group, histogram };
  };
  const places = new Map<string, ReturnType<typeof placeFor>>();
  for (const series of all) {
    const key = histogramKey(series.metric);
    let place = places.get(key);
    if (place === undefined) {
      place = placeFor(series);
      places.set(key, place);
    }
    if (!place) continue;
    const [{ group, histogram }, name = ""] = [place, series.metric.__name__];
    if (name === requests || name === failures) {
      const failed = histogram.failed || name === failures;
      group.counters.push({ samples: series.samples, counts: name === requests, failed });
    } else {
      const limit = names.limitsOf(group.parties.service).slow_ms / (unit === "ms" ? 1 : 1000);
      addPart(histogram, name.slice(duration.length), series, limit);
    }
  }
  return [...groups.values()];
}

/** Of `shop/api` and `bank/api`, only the first is the `api` of the namespace `shop`. Alone, either would be. */
export function withoutNamesakes(groups: readonly SeriesGroup[], names: TelemetryNames): SeriesGroup[] {
  const counter = ({ caller, service }: Parties): string => caller ?? service;
  const isAtHome = (parties: Parties): boolean => parties.group === names.namespaceOf(counter(parties));
  const haveHome = new Set(
    groups.filter(({ parties }) => parties.group && isAtHome(parties)).map(({ parties }) => counter(parties)),
  );
  return groups.filter(({ parties }) => !parties.group || isAtHome(parties) || !haveHome.has(counter(parties)));
}

/** Its series that count requests. */
export function countersIn({ counters, histograms }: SeriesGroup): Samples[] {
  const all = counters.map(({ samples }) => samples);
  for (const { count } of histograms) if (count) all.push(count);
  return all;
}

/** Whether the first and last samples alone show that it counted some requests since before `began`, and no bad one. */
export function isCalm(group: SeriesGroup, began: number): boolean {
  const riseOf = (samples: Samples | undefined): number => {
    const { times, values } = samples ?? {};
    return Number(values?.at(-1)) - ((times?.[0] ?? Infinity) < began ? Number(values?.[0]) : 0);
  };
  return (
    countersIn(group).some((samples) => riseOf(samples) > 0) &&
    group.counters.every(({ failed, samples }) => !failed || riseOf(samples) === 0) &&
    group.histograms.every(
      ({ count, within, bound, failed }) => !count || riseOf(count) === (failed || bound > 1 ? 0 : riseOf(within)),
    )
  );
}
