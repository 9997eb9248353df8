import { z } from "zod";
import { tally } from "../../base/collections.ts";
import { nameOf } from "../../model/graph.ts";
import { EXPERIMENT_STATES } from "../../model/states.ts";
import { countsInWords } from "../../present/wording.ts";
import { type History, historiesOf } from "../../questions/history.ts";
import { type Symptom, symptomsAmong } from "../../questions/symptoms.ts";
import { belongingTo, narrowed } from "../../state/ownership.ts";
import type { ScopedRuns } from "../../state/scope.ts";
import { findNode, oneOf } from "../../view/lookup.ts";
import { fitToBudget, moreLine } from "../budget.ts";
import { paged } from "../paging.ts";
import { commaList, itemsOf, nextOffset, ownership, paging, scope, service, storePath } from "../params.ts";
import { scopedRunsFor, serviceAsked } from "../scope.ts";
import { defineTool } from "../tool.ts";
import type { ToolCall } from "../workspace.ts";
import { breaksResult, entryOf, type HistoryEntry, historyEntry, symptomResult } from "./history-entry.ts";
import { historyLines } from "./history-lines.ts";

const FILTERS = [...EXPERIMENT_STATES, "flaky"] as const;
const RECENT_OF_ONE = 10;
/** A long list gives each experiment only its newest break, which leaves room for more experiments. */
const BREAKS = { ofOne: 5, inShortList: 3, inLongList: 1, longFrom: 6 };

export const history = defineTool({
  name: "tumult_chaosgraph_history",
  description: "By experiment: what is broken and since when, flaky, stale or proves nothing. Past breaks.",
  access: "read",
  command: { name: "history", summary: "Show what is broken, flaky or stale, or proves nothing" },
  input: z.object({
    service,
    experiment: z.string().optional().describe("Lists its runs"),
    state: commaList(["broken", ...FILTERS].join()),
    symptom: z.string().optional().describe("Text a failed check saw"),
    recent: z.int().min(0).optional().describe("Runs to list"),
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    count: z.int().describe("All matches, listed or not"),
    counts: z.record(z.enum(FILTERS), z.int()).describe("Experiments by state, whichever state was asked for"),
    experiments: z.array(historyEntry),
    next_offset: nextOffset,
  }),

  async run({ state, symptom, recent, limit, offset, ...args }, call) {
    const names = itemsOf(state).map((name) => oneOf("state", name, ["broken", ...FILTERS]));
    const wanted = names.flatMap((name) => (name === "broken" ? ["regressed", "failing"] : name));
    const scoped = await scopedRunsFor(call, args);
    const { graph } = scoped;
    const service = serviceAsked(call, graph, args.service);
    const experiment = args.experiment === undefined ? undefined : findNode(graph, args.experiment, ["experiment"]).id;
    const belongs = belongingTo(graph, args);
    const inScope = narrowed(historiesOf(scoped, { service, experiment }), belongs);
    const symptoms = symptom === undefined ? undefined : await symptomsIn(call, scoped, inScope, symptom);
    const all = symptoms ? [...symptoms.keys()] : inScope;
    const matches = all.filter((one) => wanted.length === 0 || filtersOf(one).some((name) => wanted.includes(name)));
    const counts = tally(FILTERS, all.flatMap(filtersOf));

    if (experiment && scoped.retired.has(experiment)) call.notices.push({ code: "retired" });
    if (inScope.length === 0) {
      if (belongs) call.notices.push({ code: "none_owned", what: "experiment", by: args });
      else
        call.notices.push(
          experiment || service ? { code: "no_runs_of", experiment, service } : { code: "no_runs", scoped },
        );
    } else if (symptom !== undefined && all.length === 0) {
      call.notices.push({ code: "no_symptom", symptom });
    } else if (matches.length === 0) {
      call.notices.push({ code: "none_in_state", what: "experiment", states: names });
      if (names.includes("failing") && counts.regressed > 0) call.notices.push({ code: "see_regressed" });
    }

    const isLong = limit === undefined && matches.length >= BREAKS.longFrom;
    const usualBreaks = experiment ? BREAKS.ofOne : isLong ? BREAKS.inLongList : BREAKS.inShortList;
    const entry = (one: History): HistoryEntry => {
      const past = {
        ...breaksResult(scoped, one, Math.max(usualBreaks, recent ?? 0)),
        symptom: symptomResult(symptoms?.get(one)),
      };
      const withRuns = (runs: number): HistoryEntry => ({
        ...entryOf(scoped, one, runs, limit !== undefined),
        ...past,
      });
      // An answer about one experiment is fitted to the budget by listing fewer of its runs.
      return experiment ? fitToBudget(recent, RECENT_OF_ONE, withRuns) : withRuns(recent ?? 0);
    };
    return paged(call, { limit: experiment ? 1 : limit, offset, total: matches.length, usual: 20 }, (page) => ({
      count: matches.length,
      counts,
      experiments: page(matches, entry),
    }));
  },

  render: (result) => [
    `experiments: ${countsInWords(result.counts)}`,
    ...result.experiments.flatMap(historyLines),
    ...moreLine(result),
  ],
});

function filtersOf({ state, flaky }: History): (typeof FILTERS)[number][] {
  return flaky ? [state, "flaky"] : [state];
}

async function symptomsIn(
  call: ToolCall,
  { graph, scope }: ScopedRuns,
  histories: readonly History[],
  symptom: string,
): Promise<Map<History, Symptom>> {
  const search = { text: symptom.trim(), untilNs: scope.asOf, exceptIds: [...graph.voided.keys()].map(nameOf) };
  return symptomsAmong(graph, histories, await call.view().searchSymptoms(search), search.text);
}
