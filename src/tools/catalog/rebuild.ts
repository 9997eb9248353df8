import { z } from "zod";
import { plural } from "../../base/text.ts";
import { storePath } from "../params.ts";
import { defineTool } from "../tool.ts";

export const rebuild = defineTool({
  name: "rebuild",
  description:
    "Map every stored run again from its record, by this version's rules, and redact it again. The journals are not needed. " +
    "Runs that another tool wrote are left alone.",
  access: "write",
  command: { name: "rebuild", summary: "Map the stored runs again by this version's rules" },
  input: z.object({ store_path: storePath }),
  output: z.object({ rebuilt: z.int().describe("Runs mapped again") }),
  async run(_args, call) {
    const { rebuildRuns } = await import("../../ingest/maintenance.ts");
    return { rebuilt: await rebuildRuns(call.writableView().store, call.options) };
  },
  render: ({ rebuilt }) => [`Rebuilt ${plural(rebuilt, "run")}.`],
});
