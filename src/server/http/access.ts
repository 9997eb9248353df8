import type { Middleware } from "./route.ts";

/**
 * Lets in a known caller who is within `perSecond` requests (0 for no limit). Hono's `bearerAuth` cannot do this: it
 * answers 400 to a token with a character such as `!` or `:`, which a token file may hold.
 */
export function requireCaller(perSecond = 0): Middleware {
  const limit = perSecond > 0 ? new RateLimit(perSecond) : undefined;
  return async (c, next) => {
    // Requests without a valid token share one allowance, so they can use up nobody else's.
    const seconds = limit?.wait(c.var.caller?.name ?? "");
    if (seconds) {
      return c.json({ error: `Too many requests. Try again in ${seconds} s.` }, 429, { "retry-after": `${seconds}` });
    }
    if (c.var.caller) return next();
    const [problem, challenge] = c.req.header("authorization")
      ? ["The token is not one of this server's.", 'Bearer error="invalid_token"']
      : ["This server needs a token.", "Bearer"];
    c.header("www-authenticate", challenge);
    return c.json({ error: `${problem} Send it as Authorization: Bearer <token>.` }, 401);
  };
}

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
