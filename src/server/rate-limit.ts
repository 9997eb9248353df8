/** How many seconds' worth of requests may come at once. */
const BURST_SECONDS = 2;

/** A leaky bucket for each caller. Callers are the configured tokens, and one for all without one, so there are few. */
export class RateLimit {
  readonly #intervalMs: number;
  readonly #emptyAt = new Map<string, number>();

  constructor(perSecond: number) {
    this.#intervalMs = 1000 / perSecond;
  }

  /** Counts a request and gives 0, or gives the whole seconds to wait. A refused request does not count. */
  wait(caller: string, now = performance.now()): number {
    const emptyAt = Math.max(this.#emptyAt.get(caller) ?? now, now) + this.#intervalMs;
    const excessMs = emptyAt - now - BURST_SECONDS * 1000;
    if (excessMs > 0.001) return Math.ceil(excessMs / 1000);
    this.#emptyAt.set(caller, emptyAt);
    return 0;
  }
}
