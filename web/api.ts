import type { z } from "zod";
import type { ApiReply, StoreStatus } from "../src/server/explorer-api.ts";
import type { questions } from "../src/tools/catalog/index.ts";
import { askForToken, savedToken } from "./token.ts";

type Questions = typeof questions;
export type Question = keyof Questions;
export type Result<Name extends Question> = z.output<Questions[Name]["output"]> & { readonly notice?: string };
export type Ask = <Name extends Question>(name: Name, args: z.input<Questions[Name]["input"]>) => Promise<Result<Name>>;

/** A limit that leaves nothing out. */
export const ALL = 1_000_000;

/** The server's own words on why a question has no answer. */
export class ApiError extends Error {}

/** Asks the tools, until `signal` says that nobody waits for the answers. */
export function createAsk(signal: AbortSignal): Ask {
  return (name, args) =>
    request(`api/${name.replaceAll(" ", "/")}`, { method: "POST", body: JSON.stringify(args), signal });
}

export function fetchStatus(): Promise<StoreStatus> {
  return request("api/status", {});
}

/** No request leaves before this time, once the server has asked for a pause. */
let pausedUntil = 0;

async function request<Answer>(path: string, init: RequestInit): Promise<Answer> {
  for (;;) {
    if (pausedUntil > Date.now()) await new Promise((resume) => setTimeout(resume, pausedUntil - Date.now()));
    const token = savedToken();
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(path, { ...init, headers }).catch((error: unknown) => {
      throw init.signal?.aborted ? error : new ApiError("The server cannot be reached. Is it still running?");
    });
    if (response.status === 401) {
      if (token === savedToken()) await askForToken(token !== null);
    } else if (response.status === 429) {
      pausedUntil = Date.now() + 1000 * Math.max(1, Number(response.headers.get("retry-after")) || 0);
    } else {
      const reply: ApiReply<Answer> = await response
        .json()
        .catch(() => ({ error: `The server answered with status ${response.status}.` }));
      init.signal?.throwIfAborted();
      if ("error" in reply) throw new ApiError(reply.error);
      return reply.result;
    }
  }
}
