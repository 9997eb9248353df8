import { z } from "zod";
import type { SourceReading } from "../../ingest/topology/files.ts";
import { replaceSource } from "../../ingest/topology/sources.ts";
import { RISKS } from "../../model/topology.ts";
import { MAX_FILE_BYTES } from "../../parse/limits.ts";
import { describeUpdate, sourceName, type UpdateResult, updateOutput } from "../../tools/topology-update.ts";
import type { Workspace } from "../../tools/workspace.ts";
import type { Route } from "../http/route.ts";
import { storable } from "./bundle.ts";
import type { ImportClient } from "./client.ts";
import { jsonImportRoute } from "./json-route.ts";

// What `topology import --server` posts: what it read, and not the files, which may be huge and hold secrets.

const name = storable.min(1);
const names = z.array(name);
const optional = storable.optional();
const service = z.object({
  name,
  aliases: z.array(storable),
  ...{ owner: optional, tier: optional, health: optional, check: optional },
  ...{ namespace: optional, selector: optional, workload: optional },
  ...{ slow_ms: z.number().min(1).optional(), tolerated_percent: z.number().min(0).max(50).optional() },
  risks: z.array(z.enum(RISKS)).optional(),
  where: optional,
});

const requestSchema = z.object({
  source: sourceName.optional(),
  dry_run: z.boolean(),
  force: z.boolean().optional(),
  partial: z.boolean().optional(),
  warnings: z.array(z.string()).readonly(),
  content: z.object({
    written: z.array(service.extend({ depends_on: names })),
    discovered: z.array(
      service.extend({
        needs: z.array(z.object({ name, namespace: optional, via: storable })),
        observed: z.literal(true).optional(),
        compose: z.literal(true).optional(),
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

const IMPORT = {
  path: "/api/import/topology",
  command: "topology import",
  request: requestSchema,
  maxBytes: MAX_FILE_BYTES,
  tooLarge: "The topology is larger than the server takes. Import it as several sources.",
};

export function pushSource(
  client: ImportClient,
  reading: SourceReading,
  options: { source?: string; dry_run: boolean; force: boolean },
): Promise<UpdateResult> {
  return client.postJson({ ...options, ...reading }, { ...IMPORT, reply: updateOutput });
}

export function topologyRoute(workspace: Workspace): Route {
  return jsonImportRoute(IMPORT, async (request) => {
    const { source, dry_run: dryRun, force } = request;
    const call = workspace.begin();
    return describeUpdate(
      await replaceSource(call.writableView().store, request, { source, dryRun, force }),
      call,
      dryRun,
    );
  });
}
