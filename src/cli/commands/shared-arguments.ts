import { z } from "zod";

// Arguments that several commands have, and that no agent is offered.

export const verbose = z.boolean().default(false).describe("List everything, where a count and an example would stand");

/** `action` is what the command does with the server, such as "Import into". */
export function serverArgument(action: string): z.ZodOptional<z.ZodString> {
  return z
    .string()
    .optional()
    .describe(`${action} the ChaosGraph server at this URL, with the token in CHAOSGRAPH_TOKEN`);
}
