import type { CallOptions } from "../base/progress.ts";

/** Runs per transaction. Between two, the store is free for everyone else. */
export const BATCH_RUNS = 2_000;

export function* inBatches<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0; start < items.length; start += BATCH_RUNS) yield items.slice(start, start + BATCH_RUNS);
}

/** Reports progress after each batch, and stops between two once the signal aborts. */
export async function forEachBatch(
  ids: readonly string[],
  { signal, onProgress }: CallOptions,
  work: (batch: string[]) => Promise<void>,
): Promise<void> {
  let done = 0;
  for (const batch of inBatches(ids)) {
    signal?.throwIfAborted();
    await work(batch);
    done += batch.length;
    onProgress?.({ done, total: ids.length });
  }
}
