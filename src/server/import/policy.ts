import { z } from "zod";
import { ChaosGraphError } from "../../base/errors.ts";
import { StoreBusyError } from "../../store/store.ts";
import { policyImport } from "../../tools/catalog/policy.ts";
import type { Workspace } from "../../tools/workspace.ts";
import { limitBody, operatorsOnly, type Route } from "../http/route.ts";
import { storable } from "./bundle.ts";
import type { ImportClient } from "./client.ts";

const PATH = "/api/import/policy";
/** Room for the largest policy, once JSON has escaped it. */
const MAX_BODY_BYTES = 4 * 2 ** 20;
const TOO_LARGE = "The policy is larger than the server takes. Merge some entries with a *.";

/** The text alone: the tool's other arguments name files on the server. */
const requestSchema = z.strictObject({ toml_content: storable });

export async function pushPolicy(client: ImportClient, text: string): Promise<z.output<typeof policyImport.output>> {
  const body = Buffer.from(JSON.stringify({ toml_content: text }));
  const result = await client.post({ path: PATH, type: "application/json", body, reply: policyImport.output });
  if (result === "too large") throw new ChaosGraphError(TOO_LARGE);
  return result;
}

export function policyRoute(workspace: Workspace): Route {
  return {
    method: "POST",
    path: PATH,
    middleware: [operatorsOnly, limitBody(MAX_BODY_BYTES, TOO_LARGE)],
    async handle(c) {
      const { data } = requestSchema.safeParse(await c.req.json().catch(() => undefined));
      if (!data)
        return c.json({ error: "The body is malformed. Send it with chaosgraph policy import --server." }, 400);
      try {
        return c.json(await policyImport.run(data, workspace.begin()));
      } catch (error) {
        if (error instanceof StoreBusyError) return c.json({ error: error.message }, 503, { "retry-after": "1" });
        if (error instanceof ChaosGraphError) return c.json({ error: error.message }, 422);
        throw error;
      }
    },
  };
}
