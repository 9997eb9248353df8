import { z } from "zod";
import { storePath } from "../params.ts";
import { defineTool } from "../tool.ts";
import { describeUpdate, renderUpdate, sourceName, updateOutput } from "../topology-update.ts";

export const topologyForget = defineTool({
  name: "topology_forget",
  description: "Remove one source of the topology. What other sources declare stays, and so do all runs.",
  access: "write",
  command: { name: "topology forget", summary: "Remove one source of the topology", positionals: ["source"] },
  input: z.object({
    source: sourceName.describe('The name that it was imported under; "default" if none was given'),
    dry_run: z.boolean().default(false).describe("Say what would go, and change nothing"),
    store_path: storePath,
  }),
  output: updateOutput,

  async run({ source, dry_run }, call) {
    const { forgetSource } = await import("../../ingest/topology/sources.ts");
    const update = await forgetSource(call.writableView().store, { source, dryRun: dry_run });
    return describeUpdate(update, call, dry_run);
  },

  render: (result) => renderUpdate(result),
});
