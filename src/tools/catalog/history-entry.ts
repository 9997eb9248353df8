// What `history` answers for one experiment.
import { z } from "zod";
import { shorten } from "../../base/text.ts";
import { formatTime } from "../../base/time.ts";
import { judgedFaults, type Outline } from "../../model/outline.ts";
import { VERDICTS } from "../../model/run.ts";
import { recoveryOf } from "../../model/run-key.ts";
import { type FaultSize, isSameSize } from "../../model/size.ts";
import { EXPERIMENT_STATES } from "../../model/states.ts";
import { failureInWords, inPlace, weaknessInWords } from "../../present/breaks.ts";
import { buildChangeInWords } from "../../present/builds.ts";
import { clauses } from "../../present/lists.ts";
import { type History, newestBreaks, type PlaceHistory } from "../../questions/history.ts";
import type { Symptom } from "../../questions/symptoms.ts";
import { sizeLimitsOf, whatWasWeaker } from "../../state/breaks.ts";
import { shownBuilds } from "../../state/builds.ts";
import { isBreak, openerOf, recentRuns, whyInconclusive } from "../../state/experiment-state.ts";
import { broke, type ScopedRuns } from "../../state/scope.ts";
import { runNodeId } from "../../view/graph.ts";
import { placeKey, placeOf } from "../../view/place.ts";
import { newestRuns, type RunRef, timeOfRun } from "../../view/series.ts";
import { buildsField, faultSize, place } from "../params.ts";

const MOST_PLACES = 8;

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

export const historyEntry = z.object({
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

export type HistoryEntry = z.output<typeof historyEntry>;

export function symptomResult(symptom: Symptom | undefined): HistoryEntry["symptom"] {
  if (!symptom) return undefined;
  const { run, quote, runs } = symptom;
  return { observed: quote, run: runNodeId(run), at: timeOfRun(run), ...placeOf(run.series.outline), runs };
}

export function breaksResult(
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

export function entryOf(
  scoped: ScopedRuns,
  history: History,
  recent: number,
  isWhole: boolean,
): Omit<HistoryEntry, "breaks"> {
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
