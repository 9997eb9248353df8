import { plural, shorten } from "../../base/text.ts";
import type { Run } from "../../model/run.ts";
import type { StoredRun } from "../../model/stored-run.ts";
import { findRuns, ownRunIds } from "../../store/runs.ts";
import type { Session } from "../../store/store.ts";
import type { IngestReport } from "../report.ts";

// Litmus reuses one object for every run. Only the store knows what came before.

/** Whether one reading of a Litmus rerun has the time or the engine that the other lacks. */
export function isMoreComplete(run: Run, than: Run): boolean {
  const gap = ({ rerun }: Run): number => [undefined, "engine", "time"].indexOf(rerun?.lacks);
  return gap(run) < gap(than);
}

/** Reports the runs that no export caught, and dates a run of unknown time just after the one before it. */
export async function placeLitmusReruns(
  session: Session,
  arrivals: readonly StoredRun[],
  store: string,
  report: IngestReport,
): Promise<readonly StoredRun[]> {
  const titles = arrivals.filter(({ run }) => run.rerun).map(({ run }) => run.title);
  if (titles.length === 0) return arrivals;
  const stored = new Set(await ownRunIds(session, [...new Set(titles)]));
  const arrived = new Map(arrivals.map(({ run }) => [run.id, run]));
  const series = seriesOf([...stored, ...arrived.keys()]);
  const placed = new Map<StoredRun, StoredRun>();

  for (const record of arrivals.toSorted((a, b) => (a.run.rerun?.number ?? 0) - (b.run.rerun?.number ?? 0))) {
    const { run } = record;
    if (!run.rerun) continue;
    const isStored = stored.has(run.id);
    const { number, lacks } = run.rerun;
    // An error is not counted, so it bears the number of the run before it.
    const last = run.rerun.uncounted ? number : number - 1;
    const previous = series.get(run.rerun.series)?.findLast((one) => one.number <= last && one.id !== run.id);
    const missed = last - (previous?.number ?? 0);
    if (missed > 0 && !isStored) {
      const when = previous ? "between two exports. Export more often" : "before the first export";
      report.warn(`"${shorten(run.title, 120)}": missed ${plural(missed, "run")} that Litmus overwrote ${when}.`);
    }
    if (lacks !== "time" || !previous) continue;
    const before =
      (await findRuns(session, [previous.id], store)).known.get(previous.id)?.record.run ?? arrived.get(previous.id);
    const earliest = BigInt(before?.started_at_ns ?? 0) + 1n;
    if (earliest <= BigInt(run.started_at_ns)) continue;
    const moved = { ...run, started_at_ns: String(earliest) };
    arrived.set(run.id, moved);
    placed.set(record, { ...record, run: moved });
  }
  return arrivals.map((record) => placed.get(record) ?? record);
}

function seriesOf(ids: readonly string[]): Map<string, { id: string; number: number }[]> {
  const series = new Map<string, { id: string; number: number }[]>();
  for (const id of ids) {
    const [, name, number] = /^(.+)-(\d+)-\w+$/.exec(id) ?? [];
    const member = { id, number: Number(number) };
    if (name && !series.get(name)?.push(member)) series.set(name, [member]);
  }
  for (const members of series.values()) members.sort((a, b) => a.number - b.number);
  return series;
}
