import type { z } from "zod";
import { ChaosGraphError } from "../../base/errors.ts";
import { StoreBusyError } from "../../store/store.ts";
import { limitBody, operatorsOnly, type Route } from "../http/route.ts";

interface JsonImport<Request> {
  readonly path: string;
  /** The command whose `--server` sends it. */
  readonly command: string;
  readonly request: z.ZodType<Request>;
  readonly maxBytes: number;
  readonly tooLarge: string;
}

/** A route by which an operator imports one JSON document. */
export function jsonImportRoute<Request>(
  { path, command, request, maxBytes, tooLarge }: JsonImport<Request>,
  store: (request: Request) => Promise<object>,
): Route {
  return {
    method: "POST",
    path,
    middleware: [operatorsOnly, limitBody(maxBytes, tooLarge)],
    async handle(c) {
      const { data } = request.safeParse(await c.req.json().catch(() => undefined));
      if (!data) return c.json({ error: `The body is malformed. Send it with chaosgraph ${command} --server.` }, 400);
      try {
        return c.json(await store(data));
      } catch (error) {
        if (error instanceof StoreBusyError) return c.json({ error: error.message }, 503, { "retry-after": "1" });
        if (error instanceof ChaosGraphError) return c.json({ error: error.message }, 422);
        throw error;
      }
    },
  };
}
