import { UsageError } from "../../base/errors.ts";
import { log } from "../../server/log.ts";
import { policyFrom, policyImport, policyText, renderPolicyImport } from "../../tools/catalog/policy.ts";
import { defineTool } from "../../tools/tool.ts";
import { serverArgument, verbose } from "./shared-arguments.ts";

/** `policy import` with `--server`. */
export const policyImportOrPush = defineTool({
  ...policyImport,
  input: policyImport.input.extend({ server: serverArgument("Import into"), verbose }),

  async run({ server, ...args }, call) {
    if (server === undefined) return policyImport.run(args, call);
    if (args.store_path !== undefined) throw new UsageError("Give --server or --store, not both.");
    const { ImportClient } = await import("../../server/import/client.ts");
    const { pushPolicy } = await import("../../server/import/policy.ts");
    const client = new ImportClient(server, { onRetry: (problem) => log(`${problem} Retrying.`) });
    const text = await policyText(call, args.path);
    // Read here too, so that an error names the file.
    await policyFrom(args.path ?? "", text);
    return pushPolicy(client, text);
  },

  render: (result, args) => renderPolicyImport(result, args.verbose),
});
