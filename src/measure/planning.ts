import { sep } from "node:path";
import { compact, firstOfEach, indexBy } from "../base/collections.ts";
import { UsageError } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { compareText } from "../base/text.ts";
import { inBatches } from "../ingest/batches.ts";
import { idOf } from "../model/graph.ts";
import { isSameEnvironment } from "../model/outline.ts";
import { startOf } from "../model/run-key.ts";
import { trialsOf } from "../state/trials.ts";
import type { Store } from "../store/store.ts";
import { mapRecords } from "../store/tables/mapped-runs.ts";
import { findRuns } from "../store/tables/runs.ts";
import { dependenciesOf } from "../view/dependency-graph.ts";
import type { Graph } from "../view/graph.ts";
import { environmentsOf, findEnvironment, findNode } from "../view/lookup.ts";
import { idOfRun, type RunRef } from "../view/series.ts";
import { cutShort, timedFaults } from "./fault-times.ts";
import { hullOf, overlapOf } from "./intervals.ts";
import { AFTERMATH_MS, BASELINE_MS } from "./judge/figures.ts";
import type { MeasuringPlan, PlannedRun, PlannedService, RunChoice, Skipped } from "./plan.ts";

/** A run that began longer before another is taken to be over by then. */
const LONGEST_RUN_NS = 86_400_000_000_000n;

const UNDATED = "its tool recorded no time for it. Export it with its times, or give them in a Run record";
const NO_FAULT = "no fault was applied";
const NO_SERVICE = "it names no service that it hit. Ingest it again with --service";

interface Timed extends Pick<PlannedRun, "aim" | "faults"> {
  readonly run: RunRef;
  readonly source: string;
}

export async function planMeasuring(graph: Graph, store: Store, choice: RunChoice): Promise<MeasuringPlan> {
  const { sources, again } = choice;
  // Runs that have no environment may be measured with any.
  const named =
    choice.environment && environmentsOf(graph).length > 0 ? findEnvironment(graph, choice.environment) : undefined;
  const asked = choice.runs?.flatMap((id) => graph.run(findNode(graph, id, ["journal"]).id) ?? []);
  const all = graph.series.flatMap((series) => series.runs.keys.map((key) => ({ series, key })));
  const isDue = ({ series: { outline } }: RunRef): boolean => !outline.void && (again === true || !outline.measured);
  const offered = (asked ?? all).filter((run) => isIn(named, run));
  const timed = await readTimes(graph, store, around(offered.filter(isDue), all));
  const isFromSources = ({ key }: RunRef): boolean => {
    const source = timed.get(key)?.source;
    return !sources || sources.some((path) => source === path || source?.startsWith(path + sep));
  };
  const chosen = offered.filter(isFromSources);
  const environment = named ?? soleEnvironmentOf(chosen);

  const planned = withNeighbours([...timed.values()].filter(({ run }) => isIn(environment, run)));
  const runs: PlannedRun[] = [];
  const skipped: Skipped[] = [];
  for (const run of firstOfEach(asked ?? chosen, ({ key }) => key).sort((a, b) => compareText(a.key, b.key))) {
    if (!asked && !isDue(run)) continue;
    const { outline } = run.series;
    const plan = planned.get(run.key);
    const reason =
      (!isIn(named, run) && `it ran in ${outline.environment}`) ||
      (outline.void && "it is void") ||
      (!isDue(run) && "it has a measurement. Give --again to replace that") ||
      (outline.undated && UNDATED) ||
      (!plan && NO_FAULT) ||
      (plan?.faults.every(({ hits }) => hits.length === 0) && NO_SERVICE);
    if (reason) skipped.push({ run: idOf("journal", idOfRun(run)), reason });
    else if (plan) runs.push(plan);
  }
  const other_environments = environmentsOf(graph).filter((one) => !isSameEnvironment(one, environment ?? one));
  return { services: servicesIn(graph), runs, skipped, other_environments };
}

/** A run with no environment may have been in any. */
function isIn(environment: string | undefined, { series: { outline } }: RunRef): boolean {
  return (
    environment === undefined ||
    outline.environment === undefined ||
    isSameEnvironment(outline.environment, environment)
  );
}

function soleEnvironmentOf(runs: readonly RunRef[]): string | undefined {
  const names = [...new Set(runs.flatMap(({ series }) => series.outline.environment ?? []))].sort();
  if (names.length <= 1) return names[0];
  throw new UsageError(
    `One source of telemetry speaks for one environment, and these runs have several: ${names.slice(0, 10).join(", ")}. ` +
      "Name one with --environment.",
  );
}

/** The dated runs that began near enough to any of `wanted` to have disturbed it. */
function around(wanted: readonly RunRef[], all: readonly RunRef[]): RunRef[] {
  const dayOf = ({ key }: RunRef): number => Number(startOf(key) / LONGEST_RUN_NS);
  const days = new Set(wanted.map(dayOf).flatMap((day) => [day - 1, day, day + 1]));
  return all.filter((run) => !run.series.outline.undated && days.has(dayOf(run)));
}

async function readTimes(graph: Graph, store: Store, runs: readonly RunRef[]): Promise<Map<string, Timed>> {
  const timed = new Map<string, Timed>();
  for (const batch of inBatches(runs)) {
    const mapped = await store.read(async (session) => {
      const { known } = await findRuns(session, batch.map(idOfRun), store.name);
      return mapRecords(
        session,
        [...known.values()].map(({ record }) => record),
      );
    });
    const byId = new Map(batch.map((run) => [idOfRun(run), run]));
    for (const { run: read, record } of mapped) {
      const run = byId.get(read.id);
      const source = record.source.path;
      if (run) timed.set(run.key, { run, source, ...timedFaults(read, record.corrections ?? {}, graph.aliases) });
    }
  }
  return timed;
}

/** By their keys, the runs that applied a fault. */
function withNeighbours(timed: readonly Timed[]): Map<string, PlannedRun> {
  const inOrder = timed
    .filter(({ faults }) => faults.length > 0)
    .map((one) => ({ ...one, began: hullOf(one.faults).from }))
    .sort((a, b) => a.began - b.began)
    .map((one, at, all) => ({
      ...one,
      faults: one.faults.map((fault) => cutShort(fault, all[at + 1]?.began ?? Infinity)),
    }));
  const hoursOf = ({ from, to }: { from: number; to: number }): number[] => {
    const [first, last] = [Math.floor(from / 3_600_000), Math.floor(to / 3_600_000)];
    return Array.from({ length: Math.min(last - first, 48) + 1 }, (_, at) => first + at);
  };
  const byHour = indexBy(inOrder, ({ faults }) => hoursOf(hullOf(faults)));
  return new Map(
    inOrder.map(({ run, aim, faults }) => {
      const { from, to } = hullOf(faults);
      const reach = { from: from - BASELINE_MS - AFTERMATH_MS, to: to + 2 * AFTERMATH_MS };
      const others = [...new Set(hoursOf(reach).flatMap((hour) => byHour.get(hour) ?? []))]
        .flatMap((other) => (other.run === run ? [] : other.faults))
        .flatMap((fault) => (overlapOf(fault, reach) > 0 ? { from: fault.from, to: fault.to } : []));
      return [run.key, { id: idOfRun(run), aim, faults, others }];
    }),
  );
}

function servicesIn(graph: Graph): PlannedService[] {
  const { needs } = dependenciesOf(graph);
  const broken = graph.series
    .flatMap(({ outline }) => (outline.verdict === "broke" ? trialsOf(outline) : []))
    .filter(({ check, isolated }) => check.outcome === "failed" && (isolated || (check.by && !check.overlapped)));
  const brokenBy = indexBy(broken, ({ from }) => [from]);
  const text = (value: Json | undefined): string | undefined => (typeof value === "string" ? value : undefined);
  const amount = (value: Json | undefined): number | undefined => (typeof value === "number" ? value : undefined);
  return [...graph.nodes.values()]
    .filter(({ kind }) => kind === "service")
    .map(({ id, attrs }) =>
      compact<PlannedService>({
        id,
        declared: Boolean(attrs.declared),
        aliases: Array.isArray(attrs.aliases) ? attrs.aliases.map(String) : [],
        namespace: text(attrs.namespace),
        health: text(attrs.health),
        check: text(attrs.check),
        slow_ms: amount(attrs.slow_ms),
        tolerated_percent: amount(attrs.tolerated_percent),
        needs: needs.get(id) ?? [],
        broke_under: [...new Set(brokenBy.get(id)?.map(({ to }) => to))],
      }),
    );
}
