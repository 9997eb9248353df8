import { compact } from "../../base/collections.ts";
import { sha256 } from "../../base/digest.ts";
import { formatTime } from "../../base/time.ts";
import type { Check, Outcome, Run, Status } from "../../model/run.ts";
import type { Field } from "../../parse/field.ts";
import { MAX_STEPS } from "../../parse/limits.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { millisecondsBetween, type Reader, type Reading } from "../reader.ts";
import { describeObject, isOfGroup, namespaceOf, optionalName } from "../shared/kubernetes.ts";
import { type EngineRun, LitmusExport, selectionsOf } from "./export.ts";

const VERDICTS = ["pass", "fail", "error", "stopped", "awaited", "n/a"] as const;
type Verdict = (typeof VERDICTS)[number];

const EXPORT = "`kubectl get chaosengines,chaosresults -A -o yaml`";
const DAY_NS = 86_400_000_000_000n;

export const litmus: Reader = {
  signature: /apiVersion["']?: *["']?litmuschaos\.io\//,
  recognises: (document) => isOfGroup(document, "litmuschaos.io"),
  read(object, reading, file) {
    const kind = object.get("kind").text();
    const skip = (why: string): void => void reading.skipped.push(`${describeObject(object)} ${why}`);
    if (kind === "ChaosResult") readResult(object, LitmusExport.of(file), reading);
    else if (kind !== "ChaosEngine") skip("is no result of a run");
    else if (LitmusExport.of(file).hasResultOf(object)) return;
    else if (!object.get("status").get("experiments").optional) skip("has not run");
    else skip(`has no ChaosResult beside it. Export both together, with ${EXPORT}`);
  },
};

function readResult(result: Field, exported: LitmusExport, reading: Reading): void {
  const [metadata, spec, status] = [result.get("metadata"), result.get("spec"), result.get("status")];
  const state = status.get("experimentStatus").optional ?? status.get("experimentstatus").optional;
  const summary = state ?? spec.get("experimentstatus");
  const verdict = optionalName(summary.get("verdict")) ? summary.get("verdict").oneOf(VERDICTS) : "awaited";
  if (verdict === "awaited" || verdict === "n/a") {
    reading.skipped.push(`${describeObject(result)} is still running, or its pod died before a verdict`);
    return;
  }
  const experiment =
    optionalName(spec.get("experiment")) ?? optionalName(spec.get("experimentName")) ?? metadata.get("name").name();
  const engineRun = exported.engineRunOf(result, experiment);
  const redactor = exported.redactorFor(result);
  const probes = probesOf(status, verdict === "stopped", redactor);
  const ending = endingOf(verdict, summary, probes, redactor);
  const isBreak = ending.status === "deviated" || ending.status === "halted";
  const isUnplaced = isBreak && mayHaveFailedBefore(status, summary);
  const { status: ended, outcome, checks, reason } = isUnplaced ? { ...ending, ...UNPLACED } : ending;
  if (verdict === "pass" && engineRun?.checksHealth) checks.push({ name: HEALTH_CHECK, phase: "after", passed: true });

  const { series, number, id } = identityOf(result, verdict);
  const { start, end, dated } = timesOf(result, engineRun, number <= (verdict === "error" ? 0 : 1));
  if (!dated) {
    const guess = start === 0n ? "counts as older than any other" : `is filed as no earlier than ${formatTime(start)}`;
    reading.warnings.push(
      `${describeObject(result)} does not say when its run took place, so that run ${guess}. ` +
        `Its engine tells, until it runs again: export both with ${EXPORT}.`,
    );
  }
  // ChaosCenter makes a new engine, with a random name, for every run of a workflow.
  const owner =
    optionalName(metadata.get("labels").get("workflow_name")) ?? engineRun?.family ?? LitmusExport.engineName(result);
  const input = { selections: selectionsOf(result, experiment, engineRun) };
  const run: Run = {
    tool: "litmus",
    id,
    title: [namespaceOf(result), owner, experiment].filter(Boolean).join("/"),
    status: ended,
    reason,
    // Undated runs of one result still sort in their order.
    started_at_ns: String(dated ? start : start + BigInt(number)),
    duration_ms: millisecondsBetween(start, end),
    steps: [
      compact({
        name: experiment,
        outcome,
        provider: { type: "plugin", plugin: "litmus", function: experiment, arguments: input },
        error: outcome === "failed" ? reason : undefined,
      }),
    ],
    checks,
    rollbacks: errorCodeOf(summary) === "CHAOS_REVERT_ERROR" ? [{ name: "revert", outcome: "failed" }] : [],
    halt: ended === "halted" ? { guard_name: checks.find(({ passed }) => !passed)?.name ?? "probe" } : undefined,
    rerun: compact({
      series,
      number,
      uncounted: verdict === "error" || undefined,
      lacks: dated ? (engineRun ? undefined : "engine") : "time",
    }),
  };
  reading.runs.push(compact(run));
}

/** From the result alone, so that it is the same with and without the engine. An error adds to no counter. */
function identityOf(result: Field, verdict: Verdict): { series: string; number: number; id: string } {
  const metadata = result.get("metadata");
  const history = result.get("status").get("history");
  const number = ["passedRuns", "failedRuns", "stoppedRuns"].reduce((sum, key) => sum + countOf(history.get(key)), 0);
  const object = optionalName(metadata.get("uid")) ?? `${namespaceOf(result)}/${metadata.get("name").name()}`;
  const job = ["chaosUID", "job-name", "controller-uid"].map((label) =>
    optionalName(metadata.get("labels").get(label)),
  );
  const series = `litmus-${sha256(object).slice(0, 12)}`;
  return { series, number, id: `${series}-${number}-${sha256(JSON.stringify([job, verdict])).slice(0, 6)}` };
}

function countOf(field: Field): number {
  const count = field.optional?.text() ?? "0";
  return /^\d{1,9}$/.test(count) ? Number(count) : field.expected("a whole number, 0 or more");
}

/** A result's creation is the start of its first run only. Of a later one, Litmus keeps just the end. */
function timesOf(
  result: Field,
  engineRun: EngineRun | undefined,
  isFirst: boolean,
): { start: bigint; end?: bigint; dated: boolean } {
  const metadata = result.get("metadata");
  const created = metadata.get("creationTimestamp").optional?.time();
  const writes = metadata.get("managedFields").items(MAX_STEPS);
  const written = writes.flatMap((entry) => entry.get("time").optional?.time() ?? []);
  const end = engineRun?.ended ?? written.sort((a, b) => Number(a - b)).at(-1);
  // Errors may have come before the first counted run: then the engine is newer, or the end is far off.
  const isOwn = created !== undefined && (engineRun?.created ?? 0n) <= created && (end ?? created) - created < DAY_NS;
  if (isFirst && isOwn) return { start: created, end, dated: true };
  return end === undefined ? { start: created ?? 0n, dated: false } : { start: end, dated: true };
}

const HEALTH_CHECK = "default health check";
const PHASES: Readonly<Record<string, Check["phase"]>> = {
  sot: "before",
  prechaos: "before",
  continuous: "during",
  onchaos: "during",
};

function probesOf(status: Field, wasStopped: boolean, redactor: Redactor): Check[] {
  const probes = (status.get("probeStatuses").optional ?? status.get("probeStatus")).items(MAX_STEPS);
  return probes.flatMap((probe) => {
    const state = probe.get("status");
    // Before September 2022 the status was a map from each phase to its verdict.
    const verdicts: [string, Field][] = state.has("verdict")
      ? [[optionalName(probe.get("mode")) ?? "", state.get("verdict")]]
      : state.entries().sort(([a], [b]) => (a < b ? 1 : -1));
    return verdicts.flatMap(([mode, verdict]): Check[] => {
      const said = /^(?:(passed)|failed|(better luck))/i.exec(optionalName(verdict) ?? "");
      // Those releases do the same when a person stops the run.
      if (!said || (said[2] && wasStopped)) return [];
      const passed = said[1] !== undefined;
      const phase = PHASES[mode.toLowerCase().replace(/[^a-z]|^constructor$/g, "")] ?? "after";
      const observed = passed ? undefined : redactor.output(state.get("description").value);
      return [compact({ name: redactor.text(probe.get("name").name()), phase, passed, observed })];
    });
  });
}

const UNPLACED = {
  status: "failed",
  outcome: "not_run",
  reason: "a probe failed either before or after the fault, and nothing shows that the fault was injected",
} as const;

/** An `Edge` probe runs on both sides of the fault, but has one verdict. */
function mayHaveFailedBefore(status: Field, summary: Field): boolean {
  const probes = status.get("probeStatuses").items(MAX_STEPS);
  const failed = probes.filter((probe) => /^failed/i.test(probe.get("status").get("verdict").plain));
  return (
    failed.length > 0 &&
    failed.every((probe) => /^edge$/i.test(probe.get("mode").plain)) &&
    status.get("history").get("targets").items().length === 0 &&
    !/post-?chaos/i.test(JSON.stringify(summary.value))
  );
}

function errorOf(summary: Field): Field {
  return summary.get("errorOutput").optional ?? summary.get("failureOutput");
}

function errorCodeOf(summary: Field): string {
  return optionalName(errorOf(summary).get("errorCode")) ?? "";
}

interface Ending {
  readonly status: Status;
  readonly outcome: Outcome;
  readonly checks: Check[];
  readonly reason?: string;
}

function endingOf(verdict: Verdict, summary: Field, reported: Check[], redactor: Redactor): Ending {
  const code = errorCodeOf(summary);
  const error = errorOf(summary);
  const texts = [error.get("reason"), error.get("failedStep"), summary.get("failStep")].map(({ value }) => value);
  const told = texts.find((text) => text && text !== "N/A");
  const said = typeof told === "object" ? JSON.stringify(told) : String(told ?? "");
  const reason = redactor.output([code, said].filter(Boolean).join(": "));
  const malfunctioned = code
    ? !/PROBE|STATUS_CHECKS/.test(code)
    : said !== "" && !/prob|(?:pre|post)-?chaos/i.test(said);
  // After any failure, older releases mark the probes that never ran as failed too.
  const probes = malfunctioned ? reported.filter(({ passed }) => passed) : reported;
  const failed = probes.filter(({ passed }) => !passed);
  const isCheck = /PROBE_FAILURE|STATUS_CHECKS/.test(code) || (!code && /prob|status|running state/i.test(said));

  // The error names the phase, which for a probe that runs on both sides of the fault is all that tells.
  if (verdict !== "pass" && /pre-?chaos/i.test(said) && (isCheck || failed.length > 0)) {
    const checks = probes.map((probe): Check => ({ ...probe, phase: "before" }));
    return { status: "aborted", outcome: "not_run", checks, reason };
  }
  if (failed.some(({ phase }) => phase === "before")) return { status: "aborted", outcome: "not_run", checks: probes };
  if (verdict === "stopped") {
    const isHalt = failed.length > 0 || code.endsWith("PROBE_FAILURE");
    return { status: isHalt ? "halted" : "interrupted", outcome: "stopped", checks: probes };
  }
  if (failed.length > 0) return { status: "deviated", outcome: "succeeded", checks: probes };
  if (verdict === "pass") return { status: "completed", outcome: "succeeded", checks: probes };
  if (code.endsWith("PROBE_FAILURE") || (isCheck && /post-?chaos/i.test(said))) {
    const name = /prob/i.test(code + said) ? "probe" : HEALTH_CHECK;
    const checks = [...probes, compact<Check>({ name, phase: "after", passed: false, observed: reason })];
    return { status: "deviated", outcome: "succeeded", checks };
  }
  return {
    status: "failed",
    outcome: code === "CHAOS_REVERT_ERROR" ? "succeeded" : reason ? "failed" : "not_run",
    checks: probes,
    reason: reason ?? "Litmus reports a failure, but neither a failed check nor that the fault was injected",
  };
}
