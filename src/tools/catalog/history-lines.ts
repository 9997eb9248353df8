import { plural } from "../../base/text.ts";
import { inPlace, limitsInWords, sizeInWords } from "../../present/breaks.ts";
import { clauses } from "../../present/lists.ts";
import { buildsInWords, dayOf, tenths } from "../../present/wording.ts";
import type { HistoryEntry } from "./history-entry.ts";

export function historyLines(one: HistoryEntry): string[] {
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
