import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { oneLine, shorten } from "../../base/text.ts";

// The jobs that take several calls. A client fetches a prompt only when its user picks one.

interface Job {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly argument: { readonly name: string; readonly description: string; readonly required: boolean };
  /** `subject` is the argument, quoted. */
  readonly steps: (subject: string | undefined) => readonly string[];
}

const JOBS: readonly Job[] = [
  {
    name: "review_service",
    title: "Review a service",
    description: "What a service is shown to survive, what is open against it, and what to run next",
    argument: { name: "service", description: "Its id, name or alias", required: true },
    steps: (service) => [
      `Review the service ${service}. Pass it to each of these tools:`,
      "1. tumult_chaosgraph_check, for what is open against it.",
      "2. tumult_chaosgraph_dependencies, for what it survives and what is unproven.",
      "3. tumult_chaosgraph_blast_radius, as node_id, for who falls with it.",
      "4. tumult_chaosgraph_coverage_gaps and tumult_recommend_injection, for what was never tried.",
      "Report open breaks first, then what is proven, with its category, size and environment, then the gaps. " +
        "Unproven is not safe, and an inconclusive run shows nothing.",
    ],
  },
  {
    name: "explain_break",
    title: "Explain a break",
    description: "Why a run broke, since when, and who else it concerns",
    argument: { name: "node", description: "A run or an experiment; by default the worst open break", required: false },
    steps: (node) => [
      node
        ? `Explain the break of ${node}.`
        : "Explain the worst open break. tumult_chaosgraph_history, with the state broken, lists it first. " +
          "If it lists none, say so and stop.",
      "1. Call tumult_chaosgraph_history for its experiment: when it began, where, and whether it is flaky.",
      "2. Call tumult_chaosgraph_explain for the run that broke (shown_by if there is one, else last_run): " +
        "the failed checks, the fault, and what differs from the last pass.",
      "3. Call tumult_chaosgraph_blast_radius for the service hit.",
      "Say what was hit and how hard, whose check failed, and whether a rollback failed. " +
        "Name a cause only if explain does, and mark any guess of yours as one.",
    ],
  },
  {
    name: "close_next_gap",
    title: "Close the next gap",
    description: "Draft the experiment that is most worth running, and see that its run counts",
    argument: { name: "service", description: "Look only at this service", required: false },
    steps: (service) => [
      `Close the next gap${service ? ` of the service ${service}` : ""}.`,
      `1. Call tumult_recommend_injection${service ? " for that service" : ""}, and take the first. ` +
        "If it names an experiment, rerun that one, at its size and in the environment given. " +
        "If its last run was inconclusive, mend the cause first.",
      "2. Otherwise call tumult_chaosgraph_draft with its draft arguments, and save content as file_name. " +
        "If it has none, tell me, and take the next.",
      "3. Work through todo. Take values from the project's files or ask me; invent none.",
      "4. Show me the experiment, its commands (run_with), and the cluster or host that they will reach. " +
        "It injects a real fault, so run it only when I agree.",
      "5. Once the run is ingested, call tumult_chaosgraph_explain for it and tumult_chaosgraph_dependencies for the " +
        "service watched, if any. If it is inconclusive, the gap is still open: say why.",
    ],
  },
];

export const PROMPTS: Prompt[] = JOBS.map(({ name, title, description, argument }) => ({
  name,
  title,
  description,
  arguments: [argument],
}));

export function getPrompt(name: string, args: Readonly<Record<string, string>> = {}): GetPromptResult {
  const refusal = (message: string): ProtocolError => new ProtocolError(ProtocolErrorCode.InvalidParams, message);
  const job = JOBS.find((one) => one.name === name);
  if (!job) throw refusal(`Unknown prompt "${oneLine(name)}". There are: ${JOBS.map((one) => one.name).join(", ")}.`);
  const given = args[job.argument.name]?.trim();
  if (!given && job.argument.required) throw refusal(`${job.argument.name} is required.`);
  const text = job.steps(given ? oneLine(JSON.stringify(shorten(given, 1000))) : undefined).join("\n");
  return { description: job.description, messages: [{ role: "user", content: { type: "text", text } }] };
}
