import type { StoredRun } from "../../model/stored-run.ts";
import { krknIdEnding } from "../../readers/krkn.ts";
import type { Session } from "../../store/store.ts";
import { findRuns, removeRuns } from "../../store/tables/runs.ts";
import { mergeCorrections } from "./upgrade.ts";

/**
 * A Krkn run's id is its `run_uuid` and its start. Store format 1 left the start out for the first run of each
 * `run_uuid`, and such a run keeps its id, whichever file or store it comes from again.
 */
export async function withStoredKrknIds(
  session: Session,
  arrivals: readonly StoredRun[],
  store: string,
): Promise<readonly StoredRun[]> {
  const ids = arrivals.filter(({ run }) => run.tool === "krkn").flatMap(formsOf);
  if (ids.length === 0) return arrivals;
  const { known } = await findRuns(session, ids, store);
  const stored = new Map([...known].map(([id, { record }]) => [id, record]));
  const doubles = new Set<string>();

  const identified = arrivals.map((arrived) => {
    const { run } = arrived;
    if (run.tool !== "krkn") return arrived;
    const [short, full] = formsOf(arrived);
    const [kept, double] = [short, full].flatMap((id) => {
      const record = stored.get(id);
      return record?.run.started_at_ns === run.started_at_ns ? record : [];
    });
    if (double) doubles.add(full);
    const id = kept?.run.id ?? (stored.has(run.id) ? full : run.id);
    const corrections = double ? mergeCorrections(double.corrections, arrived.corrections) : arrived.corrections;
    const record = { ...arrived, corrections, run: { ...run, id } };
    if (!kept) stored.set(id, record);
    return record;
  });
  if (doubles.size > 0) await removeRuns(session, [...doubles]);
  return identified;
}

function formsOf({ run }: StoredRun): [short: string, full: string] {
  const ending = krknIdEnding(run.started_at_ns);
  const short = run.id.endsWith(ending) ? run.id.slice(0, -ending.length) : run.id;
  return [short, short + ending];
}
