import { z } from "zod";
import { ChaosGraphError } from "../../base/errors.ts";
import type { SourceReading } from "../../ingest/topology/files.ts";
import { replaceSource } from "../../ingest/topology/sources.ts";
import { RISKS } from "../../model/topology.ts";
import { MAX_FILE_BYTES } from "../../parse/limits.ts";
import { StoreBusyError } from "../../store/store.ts";
import { describeUpdate, sourceName, type UpdateResult, updateOutput } from "../../tools/topology-update.ts";
import type { Workspace } from "../../tools/workspace.ts";
import { limitBody, operatorsOnly, type Route } from "../http/route.ts";
import { storable } from "./bundle.ts";
import type { ImportClient } from "./client.ts";

// What `topology import --server` posts: what it read, and not the files, which may be huge and hold secrets.

const PATH = "/api/import/topology";
const TOO_LARGE = "The topology is larger than the server takes. Import it as several sources.";

const name = storable.min(1);
const names = z.array(name);
const optional = storable.optional();
const service = z.object({
  name,
  aliases: z.array(storable),
  ...{ owner: optional, tier: optional, health: optional, namespace: optional, selector: optional, workload: optional },
  risks: z.array(z.enum(RISKS)).optional(),
  where: optional,
});

const requestSchema = z.object({
  source: sourceName.optional(),
  dry_run: z.boolean(),
  warnings: z.array(z.string()).readonly(),
  content: z.object({
    written: z.array(service.extend({ depends_on: names })),
    discovered: z.array(
      service.extend({
        needs: z.array(z.object({ name, namespace: optional, via: storable })),
        observed: z.literal(true).optional(),
      }),
    ),
    experiments: z.array(
      z.object({
        title: name,
        aliases: names,
        retired: z.union([z.boolean(), z.iso.date()]),
        watches: names.optional(),
        where: optional,
      }),
    ),
  }),
});

export async function pushSource(
  client: ImportClient,
  reading: SourceReading,
  options: { source?: string; dry_run: boolean },
): Promise<UpdateResult> {
  const body = Buffer.from(JSON.stringify({ ...options, ...reading }));
  const result = await client.post({ path: PATH, type: "application/json", body, reply: updateOutput });
  if (result === "too large") throw new ChaosGraphError(TOO_LARGE);
  return result;
}

export function topologyRoute(workspace: Workspace): Route {
  return {
    method: "POST",
    path: PATH,
    middleware: [operatorsOnly, limitBody(MAX_FILE_BYTES, TOO_LARGE)],
    async handle(c) {
      const { data } = requestSchema.safeParse(await c.req.json().catch(() => undefined));
      if (!data)
        return c.json({ error: "The body is malformed. Send it with chaosgraph topology import --server." }, 400);
      const call = workspace.begin();
      try {
        const update = await replaceSource(call.writableView().store, data, {
          source: data.source,
          dryRun: data.dry_run,
        });
        return c.json(await describeUpdate(update, call, data.dry_run));
      } catch (error) {
        if (error instanceof StoreBusyError) return c.json({ error: error.message }, 503, { "retry-after": "1" });
        if (error instanceof ChaosGraphError) return c.json({ error: error.message }, 422);
        throw error;
      }
    },
  };
}
