import { z } from "zod";
import { logError } from "../server/log.ts";
import { check } from "../tools/catalog/check.ts";
import { policyFrom, policyText } from "../tools/catalog/policy.ts";
import { defineTool } from "../tools/tool.ts";

/** `check` as the command line has it: with a policy in a file, which no agent is offered. */
export const checkCommand = defineTool({
  ...check,
  input: check.input.extend({
    policy: z.string().optional().describe("A policy file to apply in place of the stored one"),
  }),

  async run({ policy, ...args }, call) {
    const policy_toml = policy === undefined ? undefined : await policyText(call, policy);
    // Read here too, so that an error names the file.
    if (policy_toml !== undefined) await policyFrom(policy ?? "", policy_toml);
    const result = await check.run({ ...args, policy_toml }, call);
    const empty = result.findings.find(({ kind }) => kind === "no_services");
    if (empty) logError(`${empty.problem} ${empty.next}`);
    return result;
  },
});
