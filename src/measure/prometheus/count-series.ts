import { derived } from "../../base/cache.ts";
import { concatMap, indexBy } from "../../base/collections.ts";
import type { RequestCounts, Stretch, Telemetry, Timeline } from "../counts.ts";
import { type Interval, overlapOf } from "../intervals.ts";
import type { TelemetryNames } from "../names.ts";
import { countersIn, groupSeries, isCalm, type SeriesGroup, withoutNamesakes } from "./groups.ts";
import { valueAt } from "./histograms.ts";
import { type Row, versionOf } from "./rows.ts";
import type { FetchedSeries, Samples } from "./samples.ts";
import { ScrapeTarget, targetOf } from "./targets.ts";

/** A collector holds spans back, to pair them and to send them in batches. */
const SPAN_LAG_MS = 30_000;
/** As multiples of the limit: a bound that is as good as the limit itself, and one that still tells which were slow. */
const [EXACT_BOUND, NEAR_BOUND] = [1.1, 2];

export interface Fetched {
  readonly rows: ReadonlyMap<Row, readonly FetchedSeries[]>;
  readonly up: readonly FetchedSeries[];
  /** Series such as `target_info`, which give a target's version. */
  readonly info: readonly FetchedSeries[];
}

/** Turns raw samples into counts over time. */
export function countSeries({ rows, up, info }: Fetched, names: TelemetryNames, faults: Interval): Telemetry {
  const unmatched = new Set<string>();
  const groups = withoutNamesakes(
    concatMap(rows, ([row, series]) => groupSeries(row, series, names, unmatched)),
    names,
  );
  const byTarget = (series: readonly FetchedSeries[]): Map<string, FetchedSeries[]> =>
    indexBy(series, ({ metric }) => [targetOf(metric)]);
  const [upOf, infoOf] = [byTarget(up), byTarget(info)];
  let latest = 0;
  for (const group of groups) for (const { times } of countersIn(group)) latest = Math.max(latest, times.at(-1) ?? 0);

  const counts = concatMap(
    indexBy(groups, ({ target }) => [target]),
    ([key, own]) => {
      const scrapes = (upOf.get(key) ?? []).map(({ samples }) => samples);
      const wasDown = scrapes.some(({ values }) => values.includes(0));
      const targetOfAll = derived(
        (all: SeriesGroup[]) => new ScrapeTarget(all.flatMap(countersIn), scrapes, faults.from, latest),
      );
      const targetVersion = versionDuring(faults, infoOf.get(key) ?? []);
      return own.map((group): RequestCounts => {
        const { service, caller, version, site } = group.parties;
        const { from_spans, connections } = group.row.convention;
        return {
          service,
          caller,
          site,
          origin: originOf(group.row),
          lag_ms: from_spans ? SPAN_LAG_MS : 0,
          connections: connections || !group.tellsFailures || undefined,
          version: version ?? (caller === undefined ? targetVersion : undefined),
          calm: !wasDown && isCalm(group, faults.from),
          timeline: () => timelineOf(group, targetOfAll(own), names.limitsOf(service).slow_ms),
        };
      });
    },
  );
  const origins = [...rows].flatMap(([row, series]) => (series.length > 0 ? originOf(row) : []));
  return { counts, origins: [...new Set(origins)], unmatched: [...unmatched] };
}

function originOf({ convention }: Row): string {
  return convention.requests ?? convention.duration ?? convention.name;
}

function versionDuring(faults: Interval, info: readonly FetchedSeries[]): string | undefined {
  const [version, another] = new Set(
    info.flatMap(({ metric, samples: { times } }) => {
      const reported = { from: times[0] ?? 0, to: times.at(-1) ?? 0 };
      return (overlapOf(reported, faults) > 0 && versionOf(metric.service_version ?? metric.version)) || [];
    }),
  );
  return another === undefined ? version : undefined;
}

/** What one scrape added to a group's counters, and to its histograms. */
class Tally {
  from = Infinity;
  counted = 0;
  failed = 0;
  timed = 0;
  timedFailed = 0;
  slow = 0;
  total_ms = 0;
  rough = 0;
}

function timelineOf(
  { parties, row, counters, histograms }: SeriesGroup,
  target: ScrapeTarget,
  slow_ms: number,
): Timeline {
  const scale = row.convention.unit === "ms" ? 1 : 1000;
  const tallies = new Array<Tally | undefined>(target.times.length);
  const tallyAt = (scrape: number, from: number): Tally => {
    const tally = tallies[scrape] ?? new Tally();
    tallies[scrape] = tally;
    tally.from = Math.min(tally.from, from);
    return tally;
  };
  for (const { samples, counts, failed } of counters) {
    target.forEachRise(samples, (rise, scrape, from) => {
      const tally = tallyAt(scrape, from);
      if (counts) tally.counted += rise;
      if (failed) tally.failed += rise;
    });
  }
  for (const { count, sum, within, max, bound, failed } of histograms) {
    if (!count) continue;
    target.forEachRise(count, (rise, scrape, from, previous) => {
      if (rise === 0) return;
      const [tally, time] = [tallyAt(scrape, from), target.times[scrape] ?? 0];
      const riseOf = (samples: Samples | undefined): number | undefined => {
        const value = valueAt(samples, time, previous + 1);
        const earlier = previous < 0 ? 0 : valueAt(samples, from, previous);
        return value === undefined || earlier === undefined ? undefined : Math.max(0, value - earlier);
      };
      const [took, quick] = [(riseOf(sum) ?? 0) * scale, riseOf(within)];
      tally.timed += rise;
      tally.total_ms += took;
      const beyondBound = Math.max(0, rise - (quick ?? rise));
      const isSlowOnAverage = took > rise * slow_ms && (quick === undefined || bound > EXACT_BOUND);
      if (failed) tally.timedFailed += rise;
      // A few requests beyond the bound can lift the mean by themselves, so it then says nothing of the others.
      else if (isSlowOnAverage && beyondBound === 0) tally.slow += rise;
      else if (quick !== undefined && bound <= NEAR_BOUND && !isSlowOnAverage) tally.slow += beyondBound;
      else if (isSlowOnAverage || (valueAt(max, time, previous + 1) ?? Infinity) * scale > slow_ms) {
        tally.slow += beyondBound;
        tally.rough += rise;
      }
    });
  }

  const stretches: Stretch[] = [];
  const hasCounter = counters.some(({ counts }) => counts);
  const hasDurations = histograms.some(({ sum, within }) => sum ?? within);
  tallies.forEach((tally, scrape) => {
    if (!tally) return;
    const { from, counted, failed, timed, timedFailed, slow, total_ms, rough } = tally;
    const requests = hasCounter ? Math.max(counted, failed) : timed;
    const bad = Math.min(requests, Math.max(failed, timedFailed) + slow);
    stretches.push({
      from,
      to: target.times[scrape] ?? 0,
      requests,
      bad,
      timed: hasDurations ? timed : 0,
      total_ms,
      rough,
    });
  });
  const covered = [{ from: target.times[0] ?? 0, to: target.times.at(-1) ?? 0 }];
  // A collector's restart says nothing of the services whose spans it counts.
  if (parties.caller !== undefined || row.convention.from_spans) return { stretches, covered };
  return { stretches, covered, restarts: target.restarts, up: target.up, down: target.down };
}
