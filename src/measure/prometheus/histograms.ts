import { type FetchedSeries, type NativeHistogram, type Samples, type SeriesLabels, samplesOf } from "./samples.ts";

/** A bucket whose bound is further above the limit says nothing of it. */
export const FURTHEST_BOUND = 2.5;

/** The series of one histogram or summary that share their labels. */
export interface Histogram {
  count?: Samples;
  sum?: Samples;
  /** Micrometer's slowest recent request. */
  max?: Samples;
  /** How many requests took no longer than the first bound at or above the limit. */
  within?: Samples;
  /** That bound, as a multiple of the limit. */
  bound: number;
  readonly failed: boolean;
}

/** Equal for the series of one histogram, and for the counter with the same labels. */
export function histogramKey(labels: SeriesLabels): string {
  let key = "";
  for (const label in labels) if (label !== "__name__" && label !== "le") key += `${label}\0${labels[label]}\0`;
  return key;
}

/** Adds one series to its histogram. `part` is the ending of its name, and `limit` is in the histogram's unit. */
export function addPart(histogram: Histogram, part: string, series: FetchedSeries, limit: number): void {
  const { metric, samples, histograms = [] } = series;
  if (part === "" && histograms.length > 0) {
    histogram.count = samplesOf(histograms.map(([time, { count }]) => [time, count]));
    histogram.sum = samplesOf(histograms.map(([time, { sum }]) => [time, sum]));
    histogram.within = samplesOf(histograms.map(([time, one]) => [time, countWithin(one, limit)]));
    histogram.bound = histograms.reduce((most, [, one]) => Math.max(most, boundAbove(one, limit)), limit) / limit;
  } else if (part === "_bucket") {
    const bound = Number(metric.le) / limit;
    if (!(bound >= 1 && bound <= FURTHEST_BOUND && bound < histogram.bound)) return;
    histogram.within = samples;
    histogram.bound = bound;
  } else if (part === "_count") histogram.count ??= samples;
  else if (part === "_sum") histogram.sum ??= samples;
  else if (part === "_max") histogram.max = samples;
}

function countWithin({ buckets = [] }: NativeHistogram, limit: number): number {
  return buckets.reduce((sum, [, low, , count]) => sum + (Number(low) < limit ? Number(count) : 0), 0);
}

/** Of the bucket that holds the limit, if any request fell into it. */
function boundAbove({ buckets = [] }: NativeHistogram, limit: number): number {
  return Number(buckets.findLast(([, low]) => Number(low) < limit)?.[2] ?? 0);
}

/** The value of a series at a time, if it has a sample then. `guess` is where that most likely is. */
export function valueAt(samples: Samples | undefined, time: number, guess: number): number | undefined {
  return samples?.values[samples.times[guess] === time ? guess : samples.times.indexOf(time)];
}
