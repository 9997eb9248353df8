import { idOf, nameOf } from "../model/graph.ts";
import { isObject, type JsonObject } from "../model/json.ts";
import {
  type Check,
  type Halt,
  type Outcome,
  type Provider,
  type Run,
  STATUSES,
  type Status,
  type Step,
} from "../model/run.ts";
import type { ActivityRow, TumultRows } from "../model/tumult-rows.ts";
import { namesCleanup, wordsOf } from "./action-names.ts";
import { wellFormed } from "./encoding.ts";
import { compact } from "./reader.ts";
import { redactor } from "./redact.ts";
import { collapse, isWorthKeeping } from "./timeline.ts";
import { guardCheck } from "./tumult-run.ts";

/** A run that Tumult stored itself. It keeps the faults and services that Tumult found, since the providers are gone. */
export function runFromRows(rows: TumultRows): Run {
  const stated = STATUSES.find((status) => status === rows.status.toLowerCase());
  const status = stated ?? "failed";
  const journal = rows.attrs[idOf("journal", rows.id)] ?? {};
  const halt = haltOf(rows.attrs[idOf("deviation", rows.id)] ?? {});
  const target = compact({
    system: textIn(journal, "target_system"),
    technology: textIn(journal, "target_technology"),
    environment: textIn(journal, "target_environment"),
  });
  const articles = endsOf(rows, "maps_to_compliance");
  return compact({
    tool: "tumult",
    id: rows.id,
    title: clean(rows.title),
    status,
    reason: stated ? undefined : `Tumult recorded the unknown status ${JSON.stringify(clean(rows.status))}`,
    started_at_ns: rows.started_at_ns,
    duration_ms: rows.duration_ms,
    steps: stepsOf(rows, status),
    checks: collapse([
      ...hypothesisChecks(rows, "before", rows.hypothesis_before_met),
      ...methodChecks(rows, status),
      ...(halt ? [guardCheck(halt)] : []),
      ...hypothesisChecks(rows, "after", rows.hypothesis_after_met),
    ]),
    rollbacks: inPhase(rows, "rollback").map((row) => toStep(row, outcomeOf(row))),
    halt,
    target: Object.keys(target).length > 0 ? target : undefined,
    articles: articles.length > 0 ? articles : undefined,
    recovery_s: rows.mttr_s,
    resilience_score: rows.resilience_score,
  });
}

/** Whether Tumult mapped the run with its definition, rather than from the journal alone. */
export function hasDefinition(rows: TumultRows): boolean {
  if (endsOf(rows, "targets").length > 0 || rows.attrs[idOf("journal", rows.id)]?.target_system) return true;
  const names = new Set(inPhase(rows, "method").map((row) => idOf("fault", row.name)));
  // Fault nodes are shared, and Tumult merges their attrs: one with `activity` as well may owe `process` to another run.
  return endsOf(rows, "injects").some(
    (fault) => !names.has(fault) || (rows.attrs[fault]?.process !== undefined && !rows.attrs[fault].activity),
  );
}

function clean(text: string): string {
  return redactor.text(wellFormed(text));
}

function textIn(attrs: JsonObject, key: string): string | undefined {
  const value = attrs[key];
  return typeof value === "string" && value !== "" ? clean(value) : undefined;
}

function endsOf(rows: TumultRows, rel: string, src?: string): string[] {
  const edges = rows.edges.filter((edge) => edge.rel === rel && (src === undefined || edge.src === src));
  return [...new Set(edges.map((edge) => edge.dst))].sort();
}

function inPhase(rows: TumultRows, phase: string): ActivityRow[] {
  return rows.activities.filter((row) => row.phase === phase);
}

function isAction(row: ActivityRow): boolean {
  return row.activity_type.toLowerCase() === "action";
}

function outcomeOf(row: ActivityRow): Outcome {
  const status = row.status.toLowerCase();
  return status === "succeeded" ? "succeeded" : status === "skipped" ? "not_run" : "failed";
}

/** The step that was running when the run was stopped is the last to have started, and is recorded as failed. */
function methodOf(rows: TumultRows, status: Status): { row: ActivityRow; outcome: Outcome }[] {
  const wasStopped = status === "halted" || status === "interrupted";
  return inPhase(rows, "method").map((row, index, method) => {
    const outcome = outcomeOf(row);
    return { row, outcome: wasStopped && outcome === "failed" && index === method.length - 1 ? "stopped" : outcome };
  });
}

function toStep(row: ActivityRow, outcome: Outcome): Step {
  const error = outcome === "failed" ? redactor.output(wellFormed(row.error ?? "")) : undefined;
  return compact({ name: clean(row.name), outcome, error });
}

function stepsOf(rows: TumultRows, status: Status): Step[] {
  const actions = methodOf(rows, status).filter(({ row }) => isAction(row));
  const faults = endsOf(rows, "injects");
  if (faults.length === 0) return actions.map(({ row, outcome }) => toStep(row, outcome));

  const defined = hasDefinition(rows);
  const injecting = (step: Step, fault: string): Step =>
    compact({
      ...step,
      provider: defined ? providerOf(fault, rows.attrs[fault] ?? {}) : undefined,
      services: endsOf(rows, "observed_on", fault).flatMap((service) => {
        const name = nameOf(service).replace(/^.*@/s, "");
        return name ? [{ name: clean(name), via: "tumult" }] : [];
      }),
    });
  const matched = matchFaults(
    actions.map(({ row }) => row),
    faults,
    endsOf(rows, "caused_by"),
  );
  const begun = actions.flatMap(({ row, outcome }) => {
    const fault = matched.get(row);
    return fault === undefined ? [] : [injecting(toStep(row, outcome), fault)];
  });
  const taken = new Set(matched.values());
  const outcome = status === "completed" || status === "deviated" ? "succeeded" : "not_run";
  const rest = faults.filter((fault) => !taken.has(fault));
  return [...begun, ...rest.map((fault) => injecting({ name: clean(nameOf(fault)), outcome }, fault))];
}

/**
 * The rows do not say which step called which plugin function. A step takes the fault of its own name; else one that
 * Tumult blamed if the step failed, and one that it did not if not; among those, the nearest in name. A step that
 * could be any of several faults, not all of which began, takes none: we would be guessing what was applied.
 */
function matchFaults(
  actions: readonly ActivityRow[],
  faults: readonly string[],
  blamed: readonly string[],
): Map<ActivityRow, string> {
  const matched = new Map<ActivityRow, string>();
  for (const row of actions) if (faults.includes(idOf("fault", row.name))) matched.set(row, idOf("fault", row.name));
  const named = new Set(matched.values());
  const functions = faults.filter((fault) => !named.has(fault) && fault.includes("::"));
  const unnamed = actions.filter((row) => !matched.has(row));
  const allBegan = unnamed.length >= functions.filter((fault) => !namesCleanup(functionOf(fault))).length;
  const anyFailed = unnamed.some((row) => outcomeOf(row) === "failed");

  const free = new Set(functions);
  for (const row of unnamed) {
    const words = new Set(wordsOf(row.name).split(" "));
    const shared = (fault: string): number =>
      wordsOf(functionOf(fault))
        .split(" ")
        .filter((word) => words.has(word)).length;
    const agrees = (fault: string): boolean => anyFailed && blamed.includes(fault) === (outcomeOf(row) === "failed");
    const score = (fault: string): number =>
      1000 * Number(agrees(fault)) +
      100 * Number(free.has(fault)) +
      2 * shared(fault) +
      Number(!namesCleanup(functionOf(fault)));
    const [best] = functions.toSorted((a, b) => score(b) - score(a));
    if (best === undefined || !(allBegan || shared(best) > 0 || blamed.includes(best))) continue;
    matched.set(row, best);
    free.delete(best);
  }
  return matched;
}

function functionOf(fault: string): string {
  return fault.slice(fault.lastIndexOf(":") + 1);
}

function providerOf(fault: string, attrs: JsonObject): Provider | undefined {
  const path = textIn(attrs, "process");
  if (path !== undefined) return { type: "process", path, arguments: [] };
  const [, plugin, called] = /^(.+?)::(.+)$/s.exec(clean(nameOf(fault))) ?? [];
  return plugin && called && !attrs.activity ? { type: "plugin", plugin, function: called, arguments: {} } : undefined;
}

function toCheck(row: ActivityRow, phase: Check["phase"]): Check {
  const passed = outcomeOf(row) === "succeeded";
  const observed = row.output || (passed ? "" : (row.error ?? ""));
  return {
    name: clean(row.name),
    phase,
    passed,
    observed: isWorthKeeping(passed, observed) ? redactor.output(wellFormed(observed)) : undefined,
  };
}

function hypothesisChecks(rows: TumultRows, phase: "before" | "after", met: boolean | undefined): Check[] {
  const probes = inPhase(rows, `hypothesis_${phase}`).filter((row) => outcomeOf(row) !== "not_run");
  const checks = probes.map((row) => toCheck(row, phase));
  const explained = typeof met !== "boolean" || checks.some((check) => check.passed === met);
  return explained ? checks : [...checks, { name: "hypothesis", phase, passed: met }];
}

function methodChecks(rows: TumultRows, status: Status): Check[] {
  let begun = 0;
  return methodOf(rows, status).flatMap(({ row, outcome }) => {
    if (isAction(row)) begun++;
    else if (outcome === "succeeded" || outcome === "failed")
      return [{ ...toCheck(row, "during"), steps_begun: begun }];
    return [];
  });
}

function haltOf(deviation: JsonObject): Halt | undefined {
  const halt = isObject(deviation.halt) ? (deviation.halt as JsonObject) : {};
  const name = textIn(halt, "guard_name");
  if (name === undefined) return undefined;
  const { breach_count: count, breached_at_ns: time } = halt;
  return compact({
    guard_name: name,
    observed: redactor.output(textIn(halt, "observed")),
    safe_condition: redactor.output(textIn(halt, "safe_condition")),
    breach_count: typeof count === "number" ? count : undefined,
    breached_at_ns: /^\d+$/.test(String(time)) ? String(time) : undefined,
  });
}
