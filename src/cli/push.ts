import { z } from "zod";
import { UsageError } from "../base/errors.ts";
import { log } from "../server/log.ts";
import { ingest, ingestResult } from "../tools/catalog/ingest.ts";
import { defineTool } from "../tools/tool.ts";

/** `ingest` as the command line has it: with `--server`, which no agent is offered. */
export const ingestOrPush = defineTool({
  ...ingest,
  input: ingest.input.extend({
    server: z
      .string()
      .optional()
      .describe("Send the files to the ChaosGraph server at this URL, with the token in CHAOSGRAPH_TOKEN"),
  }),

  async run({ server, ...args }, call) {
    if (server === undefined) return ingest.run(args, call);
    const { paths = [], environment, variables, service, store_path } = args;
    if (store_path !== undefined) throw new UsageError("Give --server or --store, not both.");
    if (paths.length === 0) throw new UsageError("Name a journal file or a folder to ingest.");
    const { ImportClient } = await import("../server/import/client.ts");
    const { Push } = await import("../server/import/push.ts");
    const client = new ImportClient(server, { onRetry: (problem) => log(`${problem} Retrying.`) });
    const push = new Push(client, { environment, variables, service });
    const report = await push.run(call.inputPaths(paths), call.options);
    const { ingested, duplicate, upgraded, skipped, definitions, refused } = report;
    if (ingested + duplicate + upgraded + skipped + definitions + refused.length === 0) {
      call.notices.push("No journal was found there. Hidden folders and node_modules are searched only when named.");
    }
    return ingestResult(report, Number.POSITIVE_INFINITY);
  },
});
