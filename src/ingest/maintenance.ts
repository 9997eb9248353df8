import type { CallOptions } from "../base/progress.ts";
import { forgetDefinitions } from "../store/definitions.ts";
import { findRuns, ownRunIds, putRuns, removeRuns } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { forEachBatch } from "./batches.ts";
import { Definitions } from "./definitions.ts";

/** Maps every run that we stored again from its record, by today's rules. Returns how many. */
export async function rebuildRuns(store: Store, options: CallOptions = {}): Promise<number> {
  const ids = await store.read((session) => ownRunIds(session));
  let rebuilt = 0;
  await forEachBatch(ids, options, async (batch) => {
    rebuilt += await store.write(async (session) => {
      const { known, occupied } = await findRuns(session, batch, store.name);
      const records = [...known.values()].filter(({ revision }) => revision !== undefined).map(({ record }) => record);
      const definitions = await Definitions.of(session, records);
      const mapped = records.map((record) => definitions.map(definitions.pair(record)));
      if (mapped.length > 0) await putRuns(session, mapped, occupied);
      return mapped.length;
    });
  });
  return rebuilt;
}

/** Removes runs, and the definitions of `titles` once those have no run left. */
export async function forgetRuns(
  store: Store,
  ids: readonly string[],
  titles: readonly string[],
  options: CallOptions = {},
): Promise<void> {
  await forEachBatch(ids, options, (batch) =>
    store.write(async (session) => {
      await removeRuns(session, batch);
      await forgetDefinitions(session, titles);
    }),
  );
}
