import { z } from "zod";
import { tally } from "../../base/collections.ts";
import { plural, shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { nameOf } from "../../model/graph.ts";
import { judgedFaults, type Outline } from "../../model/outline.ts";
import { VERDICTS } from "../../model/run.ts";
import { recoveryOf } from "../../model/run-key.ts";
import { type FaultSize, isSameSize } from "../../model/size.ts";
import { EXPERIMENT_STATES } from "../../model/states.ts";
import { failureInWords, inPlace, limitsInWords, sizeInWords, weaknessInWords } from "../../present/breaks.ts";
import { buildChangeInWords } from "../../present/builds.ts";
import { clauses } from "../../present/lists.ts";
import { buildsInWords, countsInWords, dayOf, tenths } from "../../present/wording.ts";
import { type History, historiesOf, newestBreaks, type PlaceHistory } from "../../questions/history.ts";
import { type Symptom, symptomsAmong } from "../../questions/symptoms.ts";
import { sizeLimitsOf, whatWasWeaker } from "../../state/breaks.ts";
import { shownBuilds } from "../../state/builds.ts";
import { isBreak, openerOf, recentRuns, whyInconclusive } from "../../state/experiment-state.ts";
import { belongingTo, narrowed } from "../../state/ownership.ts";
import { broke, type ScopedRuns } from "../../state/scope.ts";
import { runNodeId } from "../../view/graph.ts";
import { findNode, oneOf } from "../../view/lookup.ts";
import { placeKey, placeOf } from "../../view/place.ts";
import { newestRuns, type RunRef, timeOfRun } from "../../view/series.ts";
import { fitToBudget, moreLine } from "../budget.ts";
import { paged } from "../paging.ts";
import {
  buildsField,
  commaList,
  faultSize,
  itemsOf,
  nextOffset,
  ownership,
  paging,
  place,
  scope,
  service,
  storePath,
} from "../params.ts";
import { scopedRunsFor, serviceAsked } from "../scope.ts";
import { defineTool } from "../tool.ts";
import type { ToolCall } from "../workspace.ts";

const FILTERS = [...EXPERIMENT_STATES, "flaky"] as const;
const RECENT_OF_ONE = 10;
const MOST_PLACES = 8;
/** A long list gives each experiment only its newest break, which leaves room for more experiments. */
const BREAKS = { ofOne: 5, inShortList: 3, inLongList: 1, longFrom: 6 };

const recentRun = z.object({
  run: z.string(),
  verdict: z.enum(VERDICTS),
  started_at: z.string(),
  undated: z.boolean().optional(),
  ...place,
  size: faultSize.optional().describe("Of its fault, when the experiment's runs differ in that"),
  builds: buildsField,
  recovery_s: z.number().optional(),
  rollback_failed: z.boolean().optional(),
  void: z.boolean().optional(),
});

const localEntry = z.object({
  ...place,
  state: z.enum(EXPERIMENT_STATES),
  since: z.string(),
  flaky: z.boolean().optional(),
  shown_by: z.string().optional().describe("With a limit, this and the fields after it are given for each environment"),
  last_pass_at: z.string().optional(),
  reason: z.string().optional(),
  builds: buildsField,
  held_at: faultSize.optional(),
  broke_at: faultSize.optional(),
  undated: z.boolean().optional(),
  recent: z.array(recentRun).optional(),
});

const entry = z.object({
  id: z.string(),
  state: z.enum(EXPERIMENT_STATES),
  flaky: z.boolean(),
  runs: z.int(),
  last_run: z.string(),
  last_run_at: z.string(),
  since: z.string().describe("When it came into this state"),
  ...place,
  environments: z.array(localEntry).optional().describe("Its state in each, worst first, when there are several"),
  left_out: z.int().optional().describe("Environments cut from that list; a limit shows them"),
  shown_by: z.string().optional().describe("The run that shows the state, when that is not the last"),
  last_pass_at: z.string().optional().describe("For one that regressed or is stale"),
  reason: z
    .string()
    .optional()
    .describe(
      "Whose check failed in a broken one, how often a flaky one breaks, or why an unproven one proves nothing",
    ),
  builds: buildsField.describe("For a broken one: the builds on which its break opened"),
  held_at: faultSize.optional().describe("For a broken one: a smaller fault that it passed with"),
  broke_at: faultSize.optional(),
  rollback_failed: z
    .array(z.object({ run: z.string(), ...place, steps: z.array(z.string()) }))
    .optional()
    .describe("Of the last runs in each environment, those that may have left their fault in place"),
  undated: z.boolean().optional().describe("Its tool recorded no time, so the times here only order its runs"),
  breaks: z
    .array(
      z.object({
        ...place,
        opened_at: z.string(),
        opened_by: z.string(),
        cleared_at: z.string().optional().describe("Absent while it is open"),
        cleared_by: z.string().optional(),
      }),
    )
    .describe("Its newest few, newest first; recent lists up to that many"),
  earlier_breaks: z.boolean().optional().describe("It had more breaks than are listed"),
  symptom: z
    .object({ observed: z.string(), run: z.string(), at: z.string(), ...place, runs: z.int() })
    .optional()
    .describe("What a failed check saw in the newest run that has the symptom, and how many runs have it"),
  recent: z.array(recentRun).optional().describe("Its newest runs, newest first"),
});

type HistoryEntry = z.output<typeof entry>;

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
    experiments: z.array(entry),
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

function symptomResult(symptom: Symptom | undefined): HistoryEntry["symptom"] {
  if (!symptom) return undefined;
  const { run, quote, runs } = symptom;
  return { observed: quote, run: runNodeId(run), at: timeOfRun(run), ...placeOf(run.series.outline), runs };
}

function breaksResult(
  scoped: ScopedRuns,
  history: History,
  most: number,
): Pick<HistoryEntry, "breaks" | "earlier_breaks"> {
  const found = newestBreaks(scoped, history, most + 1);
  return {
    breaks: found.slice(0, most).map(({ opened, cleared }) => ({
      ...placeOf(opened.series.outline),
      opened_at: timeOfRun(opened),
      opened_by: runNodeId(opened),
      cleared_at: cleared && timeOfRun(cleared),
      cleared_by: cleared && runNodeId(cleared),
    })),
    earlier_breaks: found.length > most || undefined,
  };
}

function entryOf(scoped: ScopedRuns, history: History, recent: number, isWhole: boolean): Omit<HistoryEntry, "breaks"> {
  const { id, state, flaky, runs, last, run, places, leftFaults } = history;
  const mostPlaces = isWhole ? Infinity : MOST_PLACES;
  const sizeVaries =
    recent > 0 && history.latest.some(({ series }) => !isSameSize(sizeOf(series.outline), sizeOf(last.series.outline)));
  const newestOf = (latest: readonly RunRef[]): HistoryEntry["recent"] =>
    recent > 0
      ? newestRuns(latest, recent, scoped.bound).map((one) => recentResult(scoped, one, sizeVaries))
      : undefined;
  const localResult = (one: PlaceHistory): z.output<typeof localEntry> => ({
    state: one.state,
    ...placeOf(one.run.series.outline),
    since: formatTime(one.since),
    flaky: one.flaky || undefined,
    ...(isWhole && {
      shown_by: runNodeId(one.run),
      ...groundsOf(scoped, one, [one]),
      recent: newestOf(
        history.latest.filter(({ series }) => placeKey(series.outline) === placeKey(one.run.series.outline)),
      ),
    }),
  });
  const rollbacks = leftFaults.slice(0, mostPlaces).map((one) => ({
    run: runNodeId(one),
    ...placeOf(one.series.outline),
    steps: one.series.outline.failed_rollbacks?.slice(0, 3).map((name) => shorten(name, 80)) ?? [],
  }));
  return {
    id,
    state,
    flaky,
    runs,
    last_run: runNodeId(last),
    last_run_at: timeOfRun(last),
    since: formatTime(history.since),
    ...placeOf(run.series.outline),
    environments: places.length > 1 ? places.slice(0, mostPlaces).map(localResult) : undefined,
    left_out: Math.max(0, places.length - mostPlaces) || undefined,
    shown_by: run === last ? undefined : runNodeId(run),
    ...groundsOf(scoped, history, places),
    rollback_failed: rollbacks.length > 0 ? rollbacks : undefined,
    recent: newestOf(history.latest),
  };
}

function recentResult({ graph }: ScopedRuns, run: RunRef, withSize: boolean): z.output<typeof recentRun> {
  const { outline } = run.series;
  return {
    run: runNodeId(run),
    verdict: outline.verdict,
    started_at: timeOfRun(run),
    undated: outline.undated,
    ...placeOf(outline),
    size: withSize ? sizeOf(outline) : undefined,
    builds: shownBuilds(graph, run),
    recovery_s: recoveryOf(run.key),
    rollback_failed: outline.failed_rollbacks && true,
    void: outline.void,
  };
}

/** What the state in one place rests on. It is called flaky if it is so in any of `places`. */
function groundsOf(
  scoped: ScopedRuns,
  shown: PlaceHistory,
  places: readonly PlaceHistory[],
): Pick<HistoryEntry, "last_pass_at" | "reason" | "builds" | "held_at" | "broke_at" | "undated"> {
  const { state, run, lastPass } = shown;
  const limits = isBreak(state) ? sizeLimitsOf(scoped, run) : {};
  return {
    last_pass_at: lastPass && state !== "passing" ? timeOfRun(lastPass) : undefined,
    reason: reasonFor(scoped, shown, places) || undefined,
    builds: isBreak(state) ? shownBuilds(scoped.graph, openerOf(scoped, run)) : undefined,
    held_at: limits.heldAt,
    broke_at: limits.brokeAt,
    undated: run.series.outline.undated,
  };
}

function reasonFor(scoped: ScopedRuns, { state, run }: PlaceHistory, places: readonly PlaceHistory[]): string {
  if (state === "unproven") return whyInconclusive(run.series.outline);
  const weaker = isBreak(state) ? whatWasWeaker(scoped, run) : undefined;
  const flaky = places.find((one) => one.flaky);
  const recent = flaky ? recentRuns(scoped, flaky.track) : [];
  return clauses(
    isBreak(state) && failureInWords(run.series.outline),
    isBreak(state) && buildChangeInWords(scoped, run),
    weaker && weaker.kind !== "smaller" && weaknessInWords(weaker),
    flaky &&
      `${recent.filter(broke).length} of its last ${recent.length} runs${inPlace(placeOf(flaky.run.series.outline))} broke`,
  );
}

function sizeOf(outline: Outline): FaultSize | undefined {
  const faults = outline.verdict === "inconclusive" ? outline.injections : judgedFaults(outline);
  return faults.find(({ applied, size }) => applied && size)?.size;
}

function historyLines(one: HistoryEntry): string[] {
  const when = (time: string): string => (time.startsWith("1970") && one.undated ? "an unknown date" : time);
  const places = one.environments ?? [one];
  const isHealthy = places.every(({ state }) => state === "passing") && !one.flaky && !one.rollback_failed;
  const { symptom } = one;
  const past = [
    ...(symptom
      ? [
          `  saw "${symptom.observed}" in ${plural(symptom.runs, "run")}, last on ${dayOf(symptom.at)}${inPlace(symptom)} (${symptom.run})`,
        ]
      : []),
    ...breakLines(one),
  ];
  if (isHealthy && !one.recent) return [`${one.id} passing, ${plural(one.runs, "run")}`, ...past];
  const states = places.map(
    (own) =>
      `${own.state}${own.flaky ? " and flaky" : ""}${inPlace(own)}${own.state === "passing" && !one.recent ? "" : ` since ${when(own.since)}`}`,
  );
  const detail = clauses(
    one.reason,
    one.held_at && limitsInWords(one),
    one.last_pass_at && `last passed ${when(one.last_pass_at)}`,
  );
  return [
    `${one.id} ${clauses(...states, !!one.left_out && `${one.left_out} more environments`)}`,
    `  ${clauses(detail, `${plural(one.runs, "run")}, shown by ${one.shown_by ?? one.last_run}`)}`,
    ...(one.rollback_failed ?? []).map(
      (own) =>
        `  rollback failed${inPlace(own)}, so its fault may still be in place: ${own.steps.join(", ")} (${own.run})`,
    ),
    ...past,
    ...(one.recent ? ["  newest runs:"] : []),
    ...(one.recent ?? []).map(
      (run) =>
        `    ${run.run} ${run.void ? "void" : run.verdict}${run.size ? ` at ${sizeInWords(run.size)}` : ""} ${when(run.started_at)}${inPlace(run)}${run.builds ? ` on ${buildsInWords(run.builds)}` : ""}${run.recovery_s === undefined ? "" : `, recovered in ${tenths(run.recovery_s)} s`}${run.rollback_failed ? ", but its rollback failed" : ""}`,
    ),
  ];
}

/** Runs are named only beside the list of runs. In a list of experiments, the state's line already dates open breaks. */
function breakLines({ breaks, earlier_breaks, recent, undated }: HistoryEntry): string[] {
  if (breaks.length === 0 || (!recent && breaks.every(({ cleared_at }) => !cleared_at))) return [];
  const moment = (time: string, run = ""): string =>
    `${undated && time.startsWith("1970") ? "an unknown date" : dayOf(time)}${recent ? ` (${run})` : ""}`;
  const spans = breaks.map(
    (one) =>
      `${moment(one.opened_at, one.opened_by)} ${one.cleared_at ? `to ${moment(one.cleared_at, one.cleared_by)}` : "and still open"}${inPlace(one)}`,
  );
  if (!recent) return [`  breaks: ${clauses(...spans, earlier_breaks && "and earlier ones")}`];
  const more = earlier_breaks ? ["and earlier ones, which a higher recent lists"] : [];
  return ["  breaks:", ...[...spans, ...more].map((span) => `    ${span}`)];
}
