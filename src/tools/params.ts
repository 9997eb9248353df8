import { z } from "zod";
import { VERDICTS } from "../model/run.ts";

// Arguments that several tools take. The server explains those marked `shared` once, and not in every tool.

export const storePath = z
  .string()
  .optional()
  .meta({ shared: true, description: "The store; by default CHAOSGRAPH_STORE, else ~/.chaosgraph/graph.duckdb" });

export const paging = {
  limit: z
    .int()
    .min(1)
    .optional()
    .meta({ shared: true, description: "The most items to list; by default, as many as keep the answer small" }),
  offset: z.int().min(0).default(0).meta({ shared: true, description: "Items to skip: an answer's next_offset" }),
};

// Result fields that several tools give.

export const nextOffset = z.int().optional().describe("The offset of the next page, when there is one");

export const listedNode = z.object({
  id: z.string(),
  kind: z.string(),
  label: z.string(),
  verdict: z.enum(VERDICTS).optional(),
  started_at: z.string().optional(),
});

export const triple = z.object({ src: z.string(), rel: z.string(), dst: z.string() });
