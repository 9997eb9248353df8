import { z } from "zod";
import type { RunKeeper } from "../../measure/measuring.ts";
import { CATEGORIES } from "../../model/run.ts";
import { LONGEST_RECOVERY_S } from "../../model/run-key.ts";
import { GROUNDS, type Ground, ROLES } from "../../model/telemetry/measurement.ts";
import { MAX_FILE_BYTES, MAX_NAME_LENGTH } from "../../parse/limits.ts";
import { keptRun, skippedRun, storeKeeper } from "../../tools/measuring.ts";
import { faultSize } from "../../tools/params.ts";
import type { Workspace } from "../../tools/workspace.ts";
import type { Route } from "../http/route.ts";
import { storable } from "./bundle.ts";
import type { ImportClient } from "./client.ts";
import { jsonImportRoute } from "./json-route.ts";

// `measure --server` asks which runs there are, reads the telemetry itself, and posts only the counts. So the server
// never learns an address or a token of Prometheus.

const texts = z.array(z.string());
const count = z.int().min(0);
const ranks = z.array(count);
const interval = { from: z.number(), to: z.number() };

const PLAN = {
  path: "/api/import/measurements/plan",
  command: "measure",
  request: z.strictObject({
    runs: z.array(storable).optional(),
    sources: z.array(storable).optional(),
    environment: storable.optional(),
    again: z.boolean().optional(),
  }),
  maxBytes: 4 * 2 ** 20,
  tooLarge: "The request is larger than the server takes. Name fewer runs.",
};

const plan = z.object({
  services: z.array(
    z.object({
      id: z.string(),
      declared: z.boolean(),
      ...{ aliases: texts, needs: texts, broke_under: texts },
      ...{ namespace: z.string().optional(), health: z.string().optional(), check: z.string().optional() },
      ...{ slow_ms: z.number().optional(), tolerated_percent: z.number().optional() },
    }),
  ),
  runs: z.array(
    z.object({
      id: z.string(),
      aim: z.string(),
      faults: z.array(
        z.object({
          ...interval,
          rank: count,
          hits: texts,
          namespace: z.string().optional(),
          category: z.enum(CATEGORIES),
          size: faultSize.optional(),
          one_off: z.literal(true).optional(),
          filled: z.number(),
        }),
      ),
      others: z.array(z.object(interval)),
    }),
  ),
  skipped: z.array(skippedRun),
  other_environments: texts,
});

const measurement = z.strictObject({
  aim: z.string().regex(/^[\da-f]{16}$/),
  services: z.array(
    z.strictObject({
      service: storable.startsWith("svc:").max(2 * MAX_NAME_LENGTH),
      role: z.enum(ROLES),
      ground: z.enum(Object.keys(GROUNDS) as Ground[]),
      ...{ requests: count, bad: count, baseline_requests: count, baseline_bad: count },
      ...{ after_requests: count.optional(), after_bad: count.optional() },
      slow_ms: z.number().positive(),
      under: ranks,
      version: storable.max(128).optional(),
    }),
  ),
  missed: ranks,
  confirmed: ranks,
  overlapped: z.literal(true).optional(),
  recovery_s: z.number().min(0).max(LONGEST_RECOVERY_S).optional(),
});

const KEEP = {
  path: "/api/import/measurements",
  command: "measure",
  request: z.strictObject({ runs: z.array(z.strictObject({ id: storable, measurement })) }),
  maxBytes: MAX_FILE_BYTES,
  tooLarge: "The measurements are larger than the server takes. Measure fewer runs at a time, with --run.",
};

export function serverKeeper(client: ImportClient): RunKeeper {
  return {
    files: [],
    plan: (choice) => client.postJson(choice, { ...PLAN, reply: plan }),
    keep: async (runs) =>
      (await client.postJson({ runs }, { ...KEEP, reply: z.object({ kept: z.array(keptRun) }) })).kept,
  };
}

export function measurementRoutes(workspace: Workspace): Route[] {
  return [
    jsonImportRoute(PLAN, (choice) => storeKeeper(workspace.begin()).plan(choice)),
    jsonImportRoute(KEEP, async ({ runs }) => ({ kept: await storeKeeper(workspace.begin()).keep(runs) })),
  ];
}
