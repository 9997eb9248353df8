import { type RunKey, runIdOf } from "../model/run-key.ts";
import type { RunGroup } from "../store/snapshot.ts";
import type { Series } from "./series.ts";
import { Timeline } from "./timeline.ts";

interface Entry {
  readonly digest: string;
  readonly key: RunKey;
}

/** Every run of a store, by the digest of its outline as stored. */
export class RunLog {
  readonly series: ReadonlyMap<string, Series>;
  /** By run id. Built when a run is first asked for by name, which most sessions never do. */
  #index: Map<string, Entry> | undefined;

  constructor(series: ReadonlyMap<string, Series> = new Map()) {
    this.series = series;
  }

  /** A log with more runs. It takes over this one's index, so that a small write costs little. */
  with(groups: readonly RunGroup[]): RunLog {
    const series = new Map(this.series);
    const longer = new RunLog(series);
    [longer.#index, this.#index] = [this.#index, undefined];
    for (const { digest, outline, keys } of groups) {
      const known = series.get(digest);
      series.set(digest, {
        outline: known?.outline ?? outline,
        timeline: known?.timeline.with(keys) ?? new Timeline(keys),
      });
      if (longer.#index) enter(longer.#index, digest, new Timeline(keys));
    }
    return longer;
  }

  find(runId: string): Entry | undefined {
    return this.#indexed().get(runId);
  }

  ids(): Iterable<string> {
    return this.#indexed().keys();
  }

  #indexed(): Map<string, Entry> {
    if (!this.#index) {
      this.#index = new Map();
      for (const [digest, { timeline }] of this.series) enter(this.#index, digest, timeline);
    }
    return this.#index;
  }
}

function enter(index: Map<string, Entry>, digest: string, timeline: Timeline): void {
  for (const key of timeline.keys) index.set(runIdOf(key), { digest, key });
}
