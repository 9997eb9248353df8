import { shorten, shortenInside } from "../../base/text.ts";
import { NO_PROXY_TRAFFIC } from "../providers/tumult-net.ts";
import { type ActivityResult, type HypothesisResult, type Journal, succeeded } from "./journal.ts";

const DETAIL_LENGTH = 200;

/** A journal in words: its status, and a line for each step. */
export function summaryOf(journal: Journal): string[] {
  const { halt, post_result: recovery } = journal;
  const phase = (title: string, results: readonly ActivityResult[] = []): string[] =>
    results.map(({ name, status, output, error }) => {
      const details = status === "failed" ? [output && `got ${output}`, error] : [];
      const detail = details.flatMap((text) => (text ? shortenInside(text, DETAIL_LENGTH) : [])).join("; ");
      return `  ${title.padEnd(8)} ${status === "failed" ? "FAILED" : "ok    "} ${name}${detail && `: ${detail}`}`;
    });
  const observed = shorten(halt?.observed ?? "nothing", DETAIL_LENGTH);
  return [
    `${journal.status}: run:${journal.experiment_id} of exp:${journal.experiment_title}, ${journal.duration_ms} ms`,
    ...phase("before", journal.steady_state_before?.probe_results),
    ...phase("method", journal.method_results),
    ...journal.method_results.flatMap(({ name, output }) =>
      output?.startsWith(NO_PROXY_TRAFFIC) ? `  ${name} applied no fault: ${output}` : [],
    ),
    ...(halt ? [`  guard    HALTED ${halt.guard_name}: got ${observed}; safe is ${halt.safe_condition}`] : []),
    ...(recovery?.mttr_s === undefined ? [] : [`  recovered ${recovery.mttr_s} s after the first miss`]),
    ...(recovery?.full_recovery === false ? [`  not recovered after ${recovery.recovery_time_s} s`] : []),
    ...phase("after", journal.steady_state_after?.probe_results),
    ...phase("rollback", journal.rollback_results),
  ];
}

/** The journal with its outputs cut short, and no more than `most` results in a list, failures before the rest. */
export function abridgeJournal(journal: Journal, most: number): Journal {
  const cut = (text: string | undefined): string | undefined => text && shortenInside(text, DETAIL_LENGTH);
  const few = (results: readonly ActivityResult[]): ActivityResult[] => {
    const kept = new Set(results.toSorted((a, b) => Number(succeeded(a)) - Number(succeeded(b))).slice(0, most));
    return results
      .filter((result) => kept.has(result))
      .map((result) => ({ ...result, output: cut(result.output), error: cut(result.error) }));
  };
  const hypothesis = (result: HypothesisResult | null): HypothesisResult | null =>
    result && { ...result, probe_results: few(result.probe_results) };
  const brief: Journal = {
    ...journal,
    steady_state_before: hypothesis(journal.steady_state_before),
    steady_state_after: hypothesis(journal.steady_state_after),
    method_results: few(journal.method_results),
    rollback_results: few(journal.rollback_results),
    estimate: null,
    during_result: null,
    post_result: journal.post_result && { ...journal.post_result, probes: [] },
    regulatory: null,
    halt: journal.halt && { ...journal.halt, observed: cut(journal.halt.observed) },
  };
  return JSON.parse(JSON.stringify(brief)) as Journal;
}
