export type SeriesLabels = Readonly<Record<string, string | undefined>>;

export interface NativeHistogram {
  readonly count: string;
  readonly sum: string;
  readonly buckets?: readonly (readonly [rule: number, low: string, high: string, count: string])[];
}

/** As the HTTP API gives it, with times in seconds. */
export interface RawSeries {
  readonly metric: SeriesLabels;
  readonly values?: readonly (readonly [number, string])[];
  readonly histograms?: readonly (readonly [number, NativeHistogram])[];
}

/** A series as numbers. Times are in milliseconds. */
export interface Samples {
  readonly times: Float64Array;
  readonly values: Float64Array;
}

/** A series with its samples as numbers. As Prometheus sends them, each is an array with a text in it, several times the size. */
export interface FetchedSeries extends Omit<RawSeries, "values"> {
  readonly samples: Samples;
}

/** The series of an answer share one buffer, since thousands of small ones are slow to make and to collect. */
export function withSamples(all: readonly RawSeries[]): FetchedSeries[] {
  const buffer = new Float64Array(2 * all.reduce((sum, { values = [] }) => sum + values.length, 0));
  let start = 0;
  return all.map(({ metric, values = [], histograms }) => {
    const samples = samplesOf(values, buffer, start);
    start += 2 * values.length;
    return { metric, histograms, samples };
  });
}

/** From times in seconds. Leaves out the values that are no number, such as `NaN`. */
export function samplesOf(
  raw: readonly (readonly [number, string | number])[],
  buffer = new Float64Array(2 * raw.length),
  start = 0,
): Samples {
  const middle = start + raw.length;
  let length = 0;
  for (const sample of raw) {
    const value = Number(sample[1]);
    if (!Number.isFinite(value)) continue;
    buffer[start + length] = Math.round(sample[0] * 1000);
    buffer[middle + length++] = value;
  }
  return { times: buffer.subarray(start, start + length), values: buffer.subarray(middle, middle + length) };
}
