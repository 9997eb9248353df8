import { prefixErrors } from "../base/errors.ts";
import type { CallOptions } from "../base/progress.ts";
import { readBytes } from "../ingest/read-bytes.ts";
import { decodeText } from "../parse/text.ts";
import { readTelemetryFiles } from "./files/source.ts";
import type { KeptRun, MeasuredRun } from "./keeping.ts";
import { type MeasuringReport, measureRuns } from "./measure-runs.ts";
import { TelemetryNames } from "./names.ts";
import type { MeasuringPlan, RunChoice } from "./plan.ts";
import { PrometheusClient } from "./prometheus/client.ts";
import { readOwnRows } from "./prometheus/own-rows.ts";
import { matchersIn, PrometheusSource } from "./prometheus/source.ts";

/** Where the runs are: in a store, or on a team's server. */
export interface RunKeeper {
  /** The store's own files, which must not be read as telemetry. */
  readonly files: readonly string[];
  plan(choice: RunChoice): Promise<MeasuringPlan>;
  keep(runs: readonly MeasuredRun[]): Promise<KeptRun[]>;
}

export interface PrometheusOptions {
  readonly prometheus: string;
  readonly selector?: string;
  readonly header?: readonly string[];
  /** The path of a team's own rows. */
  readonly metrics?: string;
  readonly insecure?: boolean;
}

export type Measure = (
  keeper: RunKeeper,
  choice: RunChoice,
  how?: { readonly dryRun?: boolean; readonly wait?: boolean },
) => Promise<MeasuringReport>;

/** Checks its options at once, so that a mistake in them is found before any fault is applied. */
export function fromPrometheus(
  { prometheus, selector, header, metrics, insecure }: PrometheusOptions,
  options: CallOptions,
): Measure {
  const token = process.env.CHAOSGRAPH_PROMETHEUS_TOKEN;
  const client = new PrometheusClient({
    address: prometheus,
    token,
    headers: header,
    insecure,
    signal: options.signal,
  });
  const matchers = matchersIn(selector);
  const rows = metrics === undefined ? [] : prefixErrors(metrics, () => readOwnRows(decodeText(readBytes(metrics))));
  return async (keeper, choice, { dryRun, wait } = {}) => {
    const plan = await keeper.plan(choice);
    const names = new TelemetryNames(plan);
    const source = new PrometheusSource(client, names, matchers, rows);
    const keep = dryRun ? undefined : keeper.keep;
    return measureRuns(plan, { ...options, source, names, keep, wait }).finally(() => client.close());
  };
}

export function fromFiles(paths: readonly string[], options: CallOptions): Measure {
  return async (keeper, choice, { dryRun } = {}) => {
    const plan = await keeper.plan(choice);
    const names = new TelemetryNames(plan);
    const source = await readTelemetryFiles(paths, names, plan.runs, { ...options, forbidden: keeper.files });
    return measureRuns(plan, { ...options, source, names, keep: dryRun ? undefined : keeper.keep });
  };
}
