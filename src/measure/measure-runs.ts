import { setTimeout as sleep } from "node:timers/promises";
import { ChaosGraphError } from "../base/errors.ts";
import type { CallOptions } from "../base/progress.ts";
import { idOf, nameOf } from "../model/graph.ts";
import type { Measurement } from "../model/telemetry/measurement.ts";
import type { Silence, Telemetry } from "./counts.ts";
import { hullOf } from "./intervals.ts";
import { AFTERMATH_MS } from "./judge/figures.ts";
import { judgeRun } from "./judge/judge-run.ts";
import type { KeptRun, MeasuredRun } from "./keeping.ts";
import type { TelemetryNames } from "./names.ts";
import type { MeasuringPlan, PlannedRun, PlannedService, Skipped } from "./plan.ts";
import { whyMisplaced } from "./sites.ts";
import { listedNames, shownName, type TelemetrySource } from "./source.ts";

export interface Measuring extends CallOptions {
  readonly source: TelemetrySource;
  readonly names: TelemetryNames;
  /** Stores some measurements. A dry run has none. */
  readonly keep?: (runs: readonly MeasuredRun[]) => Promise<KeptRun[]>;
  /** Wait for the samples that follow a run, and do not skip it for being too recent. */
  readonly wait?: boolean;
}

export interface MeasuringReport {
  readonly kept: KeptRun[];
  /** How many runs have a measurement, whether or not it was kept. */
  judged: number;
  readonly skipped: Skipped[];
  /** What the telemetry had: its metrics, the known services in it, and its other names. */
  readonly metrics: Set<string>;
  readonly services: Set<string>;
  readonly unmatched: Set<string>;
}

const RUNS_AT_ONCE = 2;
/** Each write makes every reader of the store load it again, so there are few. A kill loses no more than this. */
const KEEP_EVERY_MS = 20_000;
const RUNS_A_WRITE = 200;
const LONGEST_WAIT_MS = 600_000;
const TOO_RECENT =
  "it is too recent: the scrapes that follow its fault are not there yet. Measure it again in a minute or two";

/** Measures a plan's runs, oldest first. If the source fails, what was measured before is still kept. */
export async function measureRuns(plan: MeasuringPlan, measuring: Measuring): Promise<MeasuringReport> {
  const { source, keep, onProgress } = measuring;
  const report: MeasuringReport = {
    kept: [],
    judged: 0,
    skipped: [...plan.skipped],
    metrics: new Set(),
    services: new Set(),
    unmatched: new Set(),
  };
  const fetching: Promise<Telemetry | Silence>[] = [];
  const fetch = (run: PlannedRun | undefined): void => {
    if (!run) return;
    const telemetry = isOver(run) ? source.around(run) : Promise.resolve({ reason: TOO_RECENT });
    // It is awaited in its turn, unless an earlier one has failed by then.
    telemetry.catch(() => {});
    fetching.push(telemetry);
  };
  const pending: MeasuredRun[] = [];
  let lastKept = Date.now();
  const flush = async (): Promise<void> => {
    const runs = pending.splice(0);
    if (keep && runs.length > 0) report.kept.push(...(await keep(runs)));
    lastKept = Date.now();
  };

  let { services } = plan;
  for (const run of plan.runs.slice(0, RUNS_AT_ONCE - 1)) fetch(run);
  try {
    for (const [done, run] of plan.runs.entries()) {
      onProgress?.({ done, total: plan.runs.length, message: "runs measured" });
      fetch(plan.runs[done + RUNS_AT_ONCE - 1]);
      const telemetry = await (fetching.shift() ?? source.around(run));
      const result = await measureRun(run, telemetry, { ...plan, services }, measuring, report);
      if ("reason" in result) report.skipped.push({ run: idOf("journal", run.id), reason: result.reason });
      else {
        report.judged++;
        pending.push({ id: run.id, measurement: result });
        services = withBreaks(services, run, result);
      }
      if (pending.length >= RUNS_A_WRITE || Date.now() - lastKept > KEEP_EVERY_MS) await flush();
    }
  } finally {
    await flush();
  }
  return report;
}

function isOver({ faults }: PlannedRun): boolean {
  return hullOf(faults).to < Date.now();
}

async function measureRun(
  run: PlannedRun,
  first: Telemetry | Silence,
  { services, other_environments }: MeasuringPlan,
  { source, names, wait, signal, onProgress }: Measuring,
  report: MeasuringReport,
): Promise<Measurement | Silence> {
  const ended = hullOf(run.faults).to;
  const mayWait = wait === true && source.isLive && ended < Date.now() + LONGEST_WAIT_MS;
  for (let [telemetry, pause] = [first, 1000]; ; pause = Math.min(1.5 * pause, 10_000)) {
    if ("reason" in telemetry) {
      if (!mayWait || telemetry.reason !== TOO_RECENT) return telemetry;
    } else {
      for (const origin of telemetry.origins) report.metrics.add(origin);
      for (const { service } of telemetry.counts) report.services.add(service);
      for (const name of telemetry.unmatched) report.unmatched.add(shownName(name));
      const { measurement, awaits } = judgeRun(run, telemetry.counts, services, (id) => names.limitsOf(id));
      const concerned = measurement.services.filter(({ role }) => role !== "bystander");
      const mayGrow = source.isLive && Date.now() < ended + AFTERMATH_MS + 30_000;
      if (concerned.every(({ ground }) => ground === "unseen"))
        return {
          reason: whyNoService(
            concerned.map(({ service }) => nameOf(service)),
            telemetry,
          ),
        };
      const misplaced = whyMisplaced(new Set(concerned.map(({ service }) => service)), telemetry, other_environments);
      if (misplaced) return { reason: misplaced };
      if (!awaits || !mayGrow || (awaits === "recovery" && !mayWait)) return measurement;
      if (!mayWait) return { reason: TOO_RECENT };
    }
    onProgress?.({
      done: Math.round(Math.max(0, Date.now() - ended) / 1000),
      message: "s after the fault: waiting for samples",
    });
    await sleep(Math.max(pause, ended - Date.now()), undefined, { signal }).catch(() => {
      throw new ChaosGraphError("Stopped before the run was measured.");
    });
    telemetry = await source.around(run);
  }
}

function whyNoService(wanted: readonly string[], { counts, origins, unmatched }: Telemetry): string {
  const known = [...new Set(counts.map(({ service }) => nameOf(service)))].sort();
  return [
    `the telemetry has no requests to the service hit or its dependents (${listedNames(wanted)})`,
    origins.length > 0 && `It has ${listedNames(origins)}`,
    known.length > 0 && `Of known services it names ${listedNames(known)}`,
    unmatched.length > 0 &&
      `It names ${listedNames(unmatched.toSorted())}, which the topology does not: add them, or give them as aliases`,
  ]
    .filter(Boolean)
    .join(". ");
}

/** A pair that broke counts as having a path in the runs that follow. */
function withBreaks(
  services: readonly PlannedService[],
  run: PlannedRun,
  measurement: Measurement,
): readonly PlannedService[] {
  const hit = run.faults.flatMap(({ hits }) => hits);
  const hidden = measurement.services.filter((one) => one.role === "hidden");
  return [
    ...services,
    ...hidden.map(({ service }) => ({ id: service, declared: false, aliases: [], needs: [], broke_under: hit })),
  ];
}
