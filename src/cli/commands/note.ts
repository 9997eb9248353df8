import { z } from "zod";
import { ChaosGraphError, UsageError } from "../../base/errors.ts";
import { keepNote } from "../../tools/catalog/note.ts";
import { defineTool } from "../../tools/tool.ts";
import { serverArgument } from "./shared-arguments.ts";

/** `note` as the command line has it: with `--server`, which no agent is offered. */
export const noteCommand = defineTool({
  ...keepNote,
  input: keepNote.input.extend({ server: serverArgument("Keep it on") }),

  async run({ server, ...args }, call) {
    if (server === undefined) return keepNote.run(args, call);
    if (args.store_path !== undefined) throw new UsageError("Give --server or --store, not both.");
    const { ImportClient } = await import("../../server/import/client.ts");
    // One attempt only: a note that was sent twice would be kept twice.
    const client = new ImportClient(server, { pausesMs: [] });
    const reply = await client.post({
      path: "/api/note",
      type: "application/json",
      body: Buffer.from(JSON.stringify(args)),
      reply: z.union([z.object({ error: z.string() }), z.object({ result: keepNote.output })]),
    });
    if (reply === "too large") throw new ChaosGraphError(`The note is larger than ${client.name} accepts.`);
    if ("error" in reply) throw new ChaosGraphError(`${client.name}: ${reply.error}`);
    return reply.result;
  },
});
