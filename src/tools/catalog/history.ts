import { z } from "zod";
import { slice, tally } from "../../base/collections.ts";
import { plural, shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { VERDICTS } from "../../model/run.ts";
import { EXPERIMENT_STATES } from "../../model/states.ts";
import { countsInWords, inEnvironment } from "../../present/wording.ts";
import { type History, historiesOf, unclearedBreaks } from "../../questions/history.ts";
import { whyInconclusive } from "../../state/experiment-state.ts";
import type { ScopedRuns } from "../../state/scope.ts";
import { runNodeId } from "../../view/graph.ts";
import { findNode, findService, oneOf } from "../../view/lookup.ts";
import { newestFirst, timeOfRun } from "../../view/series.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { nextOffset, paging, scope, service, storePath } from "../params.ts";
import { pastTheEnd, scopedRunsFor, whyNoRuns } from "../scope.ts";
import { defineTool } from "../tool.ts";

const FILTERS = [...EXPERIMENT_STATES, "flaky"] as const;
const RECENT_OF_ONE = 10;

const entry = z.object({
  id: z.string(),
  state: z.enum(EXPERIMENT_STATES),
  flaky: z.boolean(),
  runs: z.int(),
  last_run: z.string(),
  last_run_at: z.string(),
  since: z.string().describe("When it came into this state"),
  environment: z.string().optional().describe("Where it is in this state"),
  shown_by: z.string().optional().describe("The run that shows the state, when that is not the last"),
  last_pass_at: z.string().optional().describe("For one that regressed or is stale"),
  reason: z.string().optional().describe("Why an unproven one's last run proves nothing"),
  recent: z
    .array(
      z.object({
        run: z.string(),
        verdict: z.enum(VERDICTS),
        started_at: z.string(),
        environment: z.string().optional(),
      }),
    )
    .optional()
    .describe("Its newest runs, newest first"),
});

export const history = defineTool({
  name: "tumult_chaosgraph_history",
  description:
    "Each experiment's state, worst first: what regressed and since when, is flaky, stale or proves nothing.",
  access: "read",
  command: { name: "history", summary: "Show what regressed, is flaky or stale, or proves nothing" },
  input: z.object({
    service,
    experiment: z.string().optional().describe("An experiment, by id or title"),
    state: z
      .string()
      .optional()
      .describe(`Any of ${FILTERS.join(",")}`),
    recent: z.int().min(0).optional().describe("Runs to list for each"),
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    count: z.int().describe("All matches, listed or not"),
    counts: z.record(z.enum(FILTERS), z.int()).describe("Experiments by state, whichever state was asked for"),
    experiments: z.array(entry),
    next_offset: nextOffset,
  }),

  async run({ state, recent, limit, offset, ...args }, call) {
    const names = state?.split(",").filter((name) => name.trim() !== "") ?? [];
    const wanted = names.map((name) => oneOf("state", name, FILTERS));
    const scoped = await scopedRunsFor(call, args);
    const { graph } = scoped;
    const service = findService(graph, args.service);
    const experiment = args.experiment === undefined ? undefined : findNode(graph, args.experiment, ["experiment"]).id;
    const all = historiesOf(scoped, { service, experiment });
    const matches = all.filter((one) => wanted.length === 0 || filtersOf(one).some((name) => wanted.includes(name)));
    const counts = tally(FILTERS, all.flatMap(filtersOf));

    if (experiment && graph.aliases.retired.has(experiment)) {
      call.notices.push("This experiment is retired, so its runs count toward no other state.");
    }
    if (all.length === 0) {
      const subject = [experiment && ` of ${experiment}`, service && ` on ${service}`].join("");
      call.notices.push(subject ? `No run${subject} is in scope.` : whyNoRuns(scoped));
    } else if (matches.length === 0) {
      call.notices.push(`No experiment is ${wanted.join(" or ")}.`);
    }
    const [left, ...more] = service
      ? []
      : unclearedBreaks(scoped).filter((one) => (experiment ?? one.experiment) === one.experiment);
    if (left) {
      call.notices.push(
        `${shorten(left.experiment, 120)} last passed, but its break on ${left.service} stands` +
          `${more.length > 0 ? ` (and ${more.length} more such)` : ""}. Give a service to see its history.`,
      );
    }
    call.notices.push(...pastTheEnd(offset, matches.length));

    const page = (experiments: number, runs: number) => ({
      count: matches.length,
      counts,
      experiments: matches.slice(offset, offset + experiments).map((one) => entryOf(scoped, one, runs)),
      ...continuation(offset + experiments, matches.length),
    });
    return experiment === undefined
      ? fitToBudget(limit, 20, (size) => page(size, recent ?? 0))
      : fitToBudget(recent, RECENT_OF_ONE, (size) => page(1, size));
  },

  render: (result) => [
    `experiments: ${countsInWords(result.counts)}`,
    ...result.experiments.flatMap(linesOf),
    ...moreLine(result),
  ],
});

function filtersOf({ state, flaky }: History): (typeof FILTERS)[number][] {
  return flaky ? [state, "flaky"] : [state];
}

function entryOf(scoped: ScopedRuns, history: History, recent: number): z.output<typeof entry> {
  const { id, state, flaky, runs, last, run, lastPass } = history;
  const { outline } = run.series;
  const newest = slice(newestFirst(history.series, scoped.bound), 0, recent).map((one) => ({
    run: runNodeId(one),
    verdict: one.series.outline.verdict,
    started_at: timeOfRun(one),
    environment: one.series.outline.environment,
  }));
  return {
    id,
    state,
    flaky,
    runs,
    last_run: runNodeId(last),
    last_run_at: timeOfRun(last),
    since: formatTime(history.since),
    environment: outline.environment,
    shown_by: run === last ? undefined : runNodeId(run),
    last_pass_at: lastPass && state !== "passing" ? timeOfRun(lastPass) : undefined,
    reason: state === "unproven" ? whyInconclusive(outline) : undefined,
    recent: recent > 0 ? newest : undefined,
  };
}

function linesOf(one: z.output<typeof entry>): string[] {
  const remarks = [
    `${one.state}${inEnvironment(one.environment)} since ${one.since}`,
    one.flaky && "flaky",
    one.reason,
    one.shown_by && `shown by ${one.shown_by}`,
    one.last_pass_at && `last passed ${one.last_pass_at}`,
  ];
  return [
    one.id,
    `  ${remarks.filter(Boolean).join(", ")}`,
    `  ${plural(one.runs, "run")}${one.recent ? ", newest first:" : `, last ${one.last_run} ${one.last_run_at}`}`,
    ...(one.recent ?? []).map(
      (run) => `    ${run.run} ${run.verdict} ${run.started_at}${inEnvironment(run.environment)}`,
    ),
  ];
}
