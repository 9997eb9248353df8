import { z } from "zod";
import type { Draft } from "../../draft/draft.ts";
import { runsInScope } from "../../state/scope.ts";
import { DRAFT_CATEGORIES, DRAFT_TOOLS } from "../../state/stock-faults.ts";
import { findNode } from "../../view/lookup.ts";
import { service, storePath } from "../params.ts";
import { defineTool } from "../tool.ts";
import type { ToolCall } from "../workspace.ts";

export const draftArguments = z.object({
  service: z.string(),
  category: z.enum(DRAFT_CATEGORIES),
  watching: z.string().optional().describe("The service to check"),
  tool: z.enum(DRAFT_TOOLS).optional().describe("By default the one in use"),
});

export const draft = defineTool({
  name: "tumult_chaosgraph_draft",
  description: "Draft an experiment that hits this service. Runs nothing.",
  access: "read",
  command: { name: "draft", summary: "Write an experiment that would close a gap", positionals: ["service"] },
  input: draftArguments.extend({ service: z.string().meta({ ...service.meta() }), store_path: storePath }),
  output: z.object({
    tool: z.enum(DRAFT_TOOLS),
    watching: z.string().describe("The service that it checks"),
    file_name: z.string(),
    content: z.string(),
    run_with: z.string().describe("Lines for a POSIX shell, which run the file and add its run to the graph"),
    todo: z.array(z.string()).describe("What to supply or see to before it runs"),
  }),

  run: (args, call) => draftFor(args, call),

  render: (result) => [
    `${result.file_name}, for ${result.tool}, watching ${result.watching}:`,
    ...result.content.split("\n"),
    ...nextStepLines(result),
  ],
});

/** `file` is the name under which the caller will save it. */
export async function draftFor(args: z.output<typeof draftArguments>, call: ToolCall, file?: string): Promise<Draft> {
  const { draftExperiment } = await import("../../draft/draft.ts");
  const view = call.view();
  const graph = await call.graphOf(view);
  const idOf = (typed: string): string => findNode(graph, typed, ["service"]).id;
  const request = { ...args, service: idOf(args.service), watching: args.watching ? idOf(args.watching) : undefined };
  return draftExperiment(runsInScope(graph), request, (keys) => view.records(keys), file);
}

export function nextStepLines({ todo, run_with }: Draft): string[] {
  return [
    ...(todo.length > 0 ? ["todo:", ...todo.map((task) => `  - ${task}`)] : []),
    "run with:",
    ...run_with.split("\n").map((line) => `  ${line}`),
  ];
}
