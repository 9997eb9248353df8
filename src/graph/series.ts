import type { Outline } from "../model/outline.ts";
import { type RunKey, runIdOf, startOf } from "../model/run-key.ts";
import { formatTime } from "../model/time.ts";
import type { Timeline } from "./timeline.ts";

/** The runs that share an outline. Questions loop over series, which are few, and never over runs. */
export interface Series {
  readonly outline: Outline;
  readonly timeline: Timeline;
}

export interface RunRef<S extends Series = Series> {
  readonly series: S;
  readonly key: RunKey;
}

export function idOfRun({ key }: RunRef): string {
  return runIdOf(key);
}

export function timeOfRun({ key }: RunRef): string {
  return formatTime(startOf(key));
}

export function countRuns(series: readonly Series[]): number {
  return series.reduce((sum, { timeline }) => sum + timeline.keys.length, 0);
}

/** How many of a series' runs come before `bound`; all of them, without one. */
export function countBefore({ timeline }: Series, bound?: RunKey): number {
  return bound === undefined ? timeline.keys.length : timeline.countBefore(bound);
}

export function lastBefore(series: Series, bound?: RunKey): RunRef | undefined {
  const key = series.timeline.keys[countBefore(series, bound) - 1];
  return key === undefined ? undefined : { series, key };
}

/** The oldest run of several series that comes after the run `after`, or their oldest of all. */
export function firstAfter(all: readonly Series[], after = ""): RunRef | undefined {
  let first: RunRef | undefined;
  for (const series of all) {
    const key = series.timeline.keys[series.timeline.countBefore(`${after}\0`)];
    if (key !== undefined && (!first || key < first.key)) first = { series, key };
  }
  return first;
}

/** The runs of several series, newest first, optionally only those before `bound`. Each costs a step of a heap. */
export function* newestFirst<S extends Series>(all: readonly S[], bound?: RunKey): Generator<RunRef<S>> {
  const heap: { series: S; index: number; key: RunKey }[] = [];
  for (const series of all) {
    const index = countBefore(series, bound) - 1;
    const key = series.timeline.keys[index];
    if (key !== undefined) heap.push({ series, index, key });
  }
  for (let at = heap.length >> 1; at >= 0; at--) sink(heap, at);

  for (let top = heap[0]; top; top = heap[0]) {
    yield { series: top.series, key: top.key };
    // An exhausted series gets the lowest key of all, and ends the walk when it comes back to the top.
    top.key = top.index > 0 ? (top.series.timeline.keys[--top.index] ?? "") : "";
    sink(heap, 0);
    if (heap[0]?.key === "") return;
  }
}

function sink<Entry extends { key: RunKey }>(heap: Entry[], start: number): void {
  const entry = heap[start];
  if (!entry) return;
  let at = start;
  for (let child = 2 * at + 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && (heap[child + 1]?.key ?? "") > (heap[child]?.key ?? "")) child++;
    const newer = heap[child];
    if (!newer || newer.key <= entry.key) break;
    heap[at] = newer;
    at = child;
  }
  heap[at] = entry;
}

/** Items `offset` to `offset + limit` of a sequence, taking no more of it than that. */
export function slice<T>(items: Iterable<T>, offset: number, limit: number): T[] {
  const taken: T[] = [];
  if (limit <= 0) return taken;
  let index = 0;
  for (const item of items) {
    if (index++ >= offset && taken.push(item) === limit) break;
  }
  return taken;
}
