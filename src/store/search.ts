import { escapeRegExp, wellFormed } from "../base/text.ts";
import type { Run } from "../model/run.ts";
import { isTumultStore, selectColumn } from "./format/schema.ts";
import { NOT_PURGED } from "./snapshot.ts";
import type { Session } from "./store.ts";
import { olderRunsRemapped } from "./tables/older-runs.ts";
import { symptomsInCell, symptomsOf } from "./tables/symptoms.ts";
import { readForeignRuns } from "./tables/tumult.ts";

export interface SymptomSearch {
  /** Matched anywhere in what a failed check saw, without regard to case, but never within a longer number. */
  readonly text: string;
  /** Runs that started later are passed over. */
  readonly untilNs: bigint | undefined;
  readonly exceptIds: readonly string[];
}

/** The newest of some runs with one outline whose failed checks saw the text. */
export interface SymptomMatch {
  readonly runId: string;
  readonly observed: string;
  readonly runs: number;
}

const LATEST_NS = 2n ** 63n - 1n;

export async function searchSymptoms(session: Session, search: SymptomSearch): Promise<SymptomMatch[]> {
  const text = wellFormed(search.text);
  const untilNs = search.untilNs !== undefined && search.untilNs < LATEST_NS ? search.untilNs : LATEST_NS;
  // Written in what the regular expressions of JavaScript and of both databases have in common.
  const pattern = `${/^\d/.test(text) ? "(^|[^0-9])" : ""}${escapeRegExp(text)}${/\d$/.test(text) ? "([^0-9]|$)" : ""}`;
  const wanted = new RegExp(pattern.toLowerCase());
  const match = (runId: string, symptoms: readonly string[], runs: number): SymptomMatch[] => {
    const observed = symptoms.find((one) => wanted.test(one.toLowerCase()));
    return observed === undefined ? [] : [{ runId, observed, runs }];
  };
  const matchesIn = (runs: readonly Run[]): SymptomMatch[] =>
    runs
      .filter(({ id, started_at_ns }) => BigInt(started_at_ns) <= untilNs && !search.exceptIds.includes(id))
      .flatMap((run) => match(run.id, symptomsOf(run), 1));

  const found = matchesIn(await foreignCandidates(session, text));
  if (!session.tables.has("chaosgraph_runs")) return found;
  const isPresent = isTumultStore(session) ? NOT_PURGED : "TRUE";
  const symptoms = selectColumn(session, "chaosgraph_runs", "symptoms");
  const rows = await session.all<{ run_id: string; symptoms: string; runs: bigint }>(
    `SELECT DISTINCT ON (outline) run_id, ${symptoms} AS symptoms, count(*) OVER (PARTITION BY outline) AS runs
     FROM chaosgraph_runs
     WHERE strpos(lower(${symptoms}), lower($1)) > 0 AND regexp_replace(lower(${symptoms}), lower($4), '') <> lower(${symptoms})
       AND ts <= $2 AND NOT run_id = ANY($3::TEXT[]) AND ${isPresent}
     ORDER BY outline, ts DESC, run_id DESC`,
    text,
    untilNs,
    search.exceptIds,
    pattern,
  );
  found.push(...rows.flatMap((row) => match(row.run_id, symptomsInCell(row.symptoms), Number(row.runs))));
  // An earlier release's runs get the column only at the store's next write.
  for await (const batch of olderRunsRemapped(session, `${symptoms} IS NULL AND ${isPresent}`))
    found.push(...matchesIn(batch.map(({ run }) => run)));
  return found;
}

/** Tumult's rows are not redacted, so a match in them only says which runs to read. */
async function foreignCandidates(session: Session, text: string): Promise<Run[]> {
  if (!isTumultStore(session)) return [];
  const has = (column: string): string => `strpos(lower(${column}), lower($1)) > 0`;
  const halted = `UNION SELECT substr(id, 5) FROM graph_nodes WHERE kind = 'deviation' AND ${has("attrs::TEXT")}`;
  const rows = await session.all<{ id: string }>(
    `SELECT DISTINCT experiment_id AS id FROM activity_results
     WHERE lower(status) <> 'succeeded' AND (${has("output")} OR ${has("error")})
     ${session.tables.has("graph_nodes") ? halted : ""}`,
    text,
  );
  const ids = rows.map(({ id }) => id);
  return (await readForeignRuns(session, ids, "")).map(({ run }) => run);
}
