import type { CallOptions } from "../base/progress.ts";

/** A client that hears nothing for a minute gives up on the call. */
const HEARTBEAT_MS = 3_000;

/** Says what the run is doing, and keeps saying it during a long step. */
export class ProgressReporter {
  readonly #onProgress: CallOptions["onProgress"];
  #heartbeat: NodeJS.Timeout | undefined;
  #done = 0;
  #total: number;

  constructor(stages: number, onProgress: CallOptions["onProgress"]) {
    this.#total = stages;
    this.#onProgress = onProgress;
  }

  begin(stage: string): void {
    this.end();
    this.#report(stage);
    const start = performance.now();
    this.#heartbeat = setInterval(() => {
      // Progress must grow with each report, so a heartbeat counts as one more stage.
      this.#total++;
      this.#report(`${stage} (${Math.round((performance.now() - start) / 1000)} s)`);
    }, HEARTBEAT_MS);
  }

  end(): void {
    clearInterval(this.#heartbeat);
  }

  #report(message: string): void {
    this.#onProgress?.({ done: this.#done++, total: this.#total, message });
  }
}
