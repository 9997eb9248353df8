import { BoundedCache, derived } from "../base/cache.ts";
import { sha256 } from "../base/digest.ts";
import type { Run } from "../model/run.ts";
import type { StoredRun } from "../model/stored-run.ts";
import type { KnownDefinition } from "../store/tables/definitions.ts";
import { mapRecord } from "../store/tables/mapped-runs.ts";
import type { MappedRun } from "../store/tables/runs.ts";

// Most runs of an experiment differ only in their ids, times and scores, on which no mapping depends.

const mapped = new BoundedCache<Omit<MappedRun, "record">>(2048);
/** A definition's stored digest is that of its file, which stays the same when a newer reader finds more in it. */
const contentDigestOf = derived(({ definition }: KnownDefinition) => sha256(JSON.stringify(definition)));

/** Gives what `mapRecord` gives, and does its work once for runs that are alike. */
export function mapLikeEarlierRuns(record: StoredRun, definitions: ReadonlyMap<string, KnownDefinition>): MappedRun {
  const { id, started_at_ns, duration_ms, recovery_s, resilience_score, ...shared } = record.run;
  const definition = record.pairing && definitions.get(record.pairing.digest);
  const key = JSON.stringify([definition && contentDigestOf(definition), record.corrections, record.findings, shared]);
  const { run, mapping } = mapped.remember(key, () => {
    const { run, mapping } = mapRecord(record, definitions);
    return { run, mapping };
  });
  const own: Partial<Run> = { id, started_at_ns, duration_ms, recovery_s, resilience_score };
  return { record, run: Object.assign({}, run, own), mapping };
}
