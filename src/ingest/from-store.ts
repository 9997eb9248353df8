import type { CallOptions } from "../base/progress.ts";
import type { Store } from "../store/store.ts";
import { readDefinitions } from "../store/tables/definitions.ts";
import { findRuns, ownRunIds } from "../store/tables/runs.ts";
import { foreignRunIds } from "../store/tables/tumult.ts";
import { forEachBatch } from "./batches.ts";
import type { Ingestion } from "./ingestion.ts";

/** Copies the runs of another store, Tumult's or ours, holding it only for a batch at a time. Returns how many. */
export async function ingestStore(source: Store, ingestion: Ingestion, options: CallOptions): Promise<number> {
  const ids = await source.read(async (session) => [...(await ownRunIds(session)), ...(await foreignRunIds(session))]);
  await forEachBatch(ids, options, async (batch) => {
    const { records, definitions } = await source.read(async (session) => {
      const { known } = await findRuns(session, batch, source.name);
      const records = [...known.values()].map(({ record }) => record);
      const used = new Set(records.map(({ pairing }) => pairing?.digest));
      const titles = records.map(({ run }) => run.title);
      return {
        records,
        definitions: (await readDefinitions(session, titles)).filter(({ digest }) => used.has(digest)),
      };
    });
    // A definition whose file has since been edited goes without its path, so that no other run pairs with it.
    await ingestion.addRecords(
      records,
      definitions.map((one) => (one.state === "past" ? { ...one, path: "" } : one)),
    );
  });
  return ids.length;
}
