/** Runs per transaction. Between two, the store is free for everyone else. */
export const BATCH_RUNS = 2_000;

export function* inBatches<T>(items: readonly T[], size = BATCH_RUNS): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

export interface TaskOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: { done: number; total: number }) => void;
}
