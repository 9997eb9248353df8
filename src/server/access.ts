import type { IncomingMessage } from "node:http";
import { foreignOrigin, foreignRequest } from "./loopback.ts";
import { RateLimit } from "./rate.ts";
import type { Caller, Tokens } from "./tokens.ts";

/** A request that is turned away. Routes may throw it too. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;

  constructor(status: number, message: string, headers: Readonly<Record<string, string>> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export interface AccessOptions {
  /** Without them, whoever can reach the port is an operator, so the port is on loopback. */
  readonly tokens?: Tokens;
  /** Requests a second for each caller; 0 or none for no limit. */
  readonly rateLimit?: number;
}

const LOCAL: Caller = { role: "operator", name: "local" };

/** Decides who is calling, and whether to let them in. */
export class AccessControl {
  readonly #tokens: Tokens | undefined;
  readonly #rate: RateLimit | undefined;

  constructor({ tokens, rateLimit }: AccessOptions) {
    this.#tokens = tokens;
    this.#rate = rateLimit ? new RateLimit(rateLimit) : undefined;
  }

  identify({ headers }: IncomingMessage): Caller | undefined {
    return this.#tokens ? this.#tokens.identify(headers.authorization) : LOCAL;
  }

  /** Throws a `Refusal`, or returns if the request may go on. */
  admit({ headers }: IncomingMessage, caller: Caller | undefined, open: boolean): void {
    const foreign = this.#tokens ? foreignOrigin(headers) : foreignRequest(headers);
    if (foreign) throw new Refusal(403, foreign);
    if (open) return;
    // Strangers share one allowance, so they can use up nobody else's.
    const seconds = this.#rate?.wait(caller?.name ?? "");
    if (seconds) {
      throw new Refusal(429, `Too many requests. Try again in ${seconds} s.`, { "retry-after": String(seconds) });
    }
    if (caller) return;
    const [problem, challenge] = headers.authorization
      ? ["The token is not one of this server's.", 'Bearer error="invalid_token"']
      : ["This server needs a token.", "Bearer"];
    throw new Refusal(401, `${problem} Send it as Authorization: Bearer <token>.`, { "www-authenticate": challenge });
  }
}
