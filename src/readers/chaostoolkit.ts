import { compact, indexBy } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { isObject, type Json } from "../base/json.ts";
import type { Check, Outcome, Run, Status, Step } from "../model/run.ts";
import type { Field } from "../parse/field.ts";
import { MAX_STEPS } from "../parse/limits.ts";
import { secretsIn } from "../redact/known-secrets.ts";
import { Redactor } from "../redact/redactor.ts";
import { Providers } from "./providers.ts";
import { keySignature, millisecondsBetween, type Reader } from "./reader.ts";
import { isWorthKeeping, mergeRepeatedChecks, StepOrder, withRank } from "./shared/step-order.ts";

const ENDINGS = ["completed", "failed", "aborted", "interrupted"] as const;
type Ending = (typeof ENDINGS)[number];

export const chaosToolkitJournal: Reader = {
  signature: keySignature("chaoslib-version", "steady_states"),
  recognises: (document) =>
    document.has("chaoslib-version") ||
    (document.has("experiment") && document.has("run") && document.get("experiment").has("method")),
  read(journal, reading) {
    const dry = journal.get("experiment").get("dry").value;
    if (dry === true || dry === "activities" || dry === "actions") {
      reading.skipped.push("a dry run, in which nothing was injected");
    } else if (journal.get("status").value === null) {
      reading.skipped.push("a run still in progress; ingest its journal when it ends");
    } else if (!journal.has("status") && /^0\.[0-7]\./.test(String(journal.get("chaoslib-version").value))) {
      journal.get("status").refuse("is missing: before 0.8, Chaos Toolkit recorded no result. Run it with a later one");
    } else {
      // In the other dry modes the actions really run.
      if (dry === "probes") reading.warnings.push("its probes were not run (--dry probes), so it checked nothing");
      reading.runs.push(readRun(journal, dry !== "probes"));
    }
  },
};

export const chaosToolkitExperiment: Reader = {
  signature: keySignature("steady-state-hypothesis"),
  recognises: (document) => document.has("title") && Array.isArray(document.get("method").value),
  read: (_document, reading) =>
    reading.skipped.push("a Chaos Toolkit experiment, not a run; ingest the journal that `chaos run` writes"),
};

function readRun(journal: Field, probesRan: boolean): Run {
  const experiment = journal.get("experiment");
  const title = experiment.get("title").name();
  const ending = journal.get("status").oneOf(ENDINGS);
  const start = journal.get("start").time();
  const end = journal.get("end").optional?.time();
  const results = journal.get("run").list(MAX_STEPS);

  const redactor = new Redactor(
    secretsIn([experiment.value, ...results.map((result) => result.get("activity").value)]),
  );
  const providers = new Providers(redactor);
  const order = new StepOrder(results.filter(isActionResult).map((result) => startOf(result, start)));
  const context: Context = { redactor, providers, order, ending, start, declared: declaredActivities(experiment) };

  const steps = readSteps(experiment.get("method"), results, context);
  const checks = probesRan ? readChecks(journal.get("steady_states"), results, context) : [];
  const status = statusOf(journal, ending, steps, checks);
  const tags = experiment.get("tags").value;
  return compact({
    tool: "chaostoolkit",
    id: runId(title, start, journal.get("node").value),
    title: redactor.text(title),
    status,
    reason: status === "failed" && ending === "aborted" ? "Chaos Toolkit met an unexpected error" : undefined,
    started_at_ns: String(start),
    duration_ms: millisecondsBetween(start, end),
    steps,
    checks,
    rollbacks: readSteps(experiment.get("rollbacks"), journal.get("rollbacks").items(MAX_STEPS), context).map(
      ({ rank: _rank, ...step }) => step,
    ),
    tags:
      Array.isArray(tags) && tags.length > 0
        ? tags.slice(0, 1000).flatMap((tag) => redactor.output(tag) ?? [])
        : undefined,
    variables: providers.variables(literalsOf(experiment.get("configuration"))),
  });
}

interface Context {
  readonly redactor: Redactor;
  readonly providers: Providers;
  readonly order: StepOrder;
  readonly ending: Ending;
  readonly start: bigint;
  /** By name, for the entries that only refer to one. */
  readonly declared: ReadonlyMap<Json | undefined, Field>;
}

/** A journal has no id, but no machine starts one experiment twice in the same microsecond. */
function runId(title: string, start: bigint, node: Json | undefined): string {
  const identity = JSON.stringify([title, String(start), node ?? null]);
  return `ctk-${sha256(identity).slice(0, 16)}`;
}

/** The journal's own `status` says little: `completed` covers a missed hypothesis and failed actions too. */
function statusOf(journal: Field, ending: Ending, steps: readonly Step[], checks: readonly Check[]): Status {
  // Early versions keep no results of the hypothesis, and say `failed` when it was missed.
  const missedUnrecorded = ending === "failed" && !journal.has("steady_states");
  const began = journal.get("run").list().length > 0;
  if (checks.some((check) => check.phase === "before" && !check.passed) || (missedUnrecorded && !began))
    return "aborted";
  if (ending === "interrupted") return "interrupted";
  if (ending === "aborted" || steps.some((step) => step.outcome === "failed")) return "failed";
  if (missedUnrecorded || journal.get("deviated").value === true || checks.some((check) => !check.passed))
    return "deviated";
  return ending;
}

function declaredActivities(experiment: Field): Map<Json | undefined, Field> {
  const lists = [
    experiment.get("steady-state-hypothesis").get("probes"),
    experiment.get("method"),
    experiment.get("rollbacks"),
  ];
  const activities = lists.flatMap((list) => list.items(MAX_STEPS)).filter((activity) => activity.has("name"));
  return new Map(activities.map((activity) => [activity.get("name").value, activity]));
}

/** Only literals: an entry from the environment may not have had its default when the experiment ran. */
function literalsOf(configuration: Field): Map<string, string> {
  const literals = configuration.entries().filter(([, entry]) => typeof entry.value !== "object");
  return new Map(literals.map(([name, entry]) => [name, entry.text()]));
}

function isActionResult(result: Field): boolean {
  return result.get("activity").get("type").value === "action";
}

function startOf(result: Field, fallback: bigint): bigint {
  return result.get("start").optional?.time() ?? fallback;
}

/** The planned actions, each with its result if it began, and then any that ran without being planned. */
function readSteps(plan: Field, results: readonly Field[], context: Context): Step[] {
  const waiting = indexBy(results.filter(isActionResult), (result) => [result.get("activity").get("name").name()]);
  const planned = plan
    .items(MAX_STEPS)
    .map((entry) => (entry.has("ref") ? (context.declared.get(entry.get("ref").value) ?? entry) : entry))
    .filter((activity) => activity.get("type").value === "action")
    .map((activity) => ({ activity, result: waiting.get(activity.get("name").name())?.shift() }));
  const unplanned = [...waiting.values()].flat().map((result) => ({ activity: result.get("activity"), result }));

  return [...planned, ...unplanned].map(({ activity, result }, index) => {
    const provider = context.providers.read(activity.get("provider"));
    const outcome = result ? outcomeOf(result, provider?.type, context.ending) : "not_run";
    const error = result && outcome === "failed" ? context.redactor.output(observedIn(result)) : undefined;
    const step = { name: context.redactor.text(activity.get("name").name()), outcome, provider, error };
    return withRank(step, index, result && context.order.rankOf(startOf(result, context.start)));
  });
}

function outcomeOf(result: Field, type: string | undefined, ending: Ending): Outcome {
  // The activity in flight has no status: it was cut off, or it is what raised the unexpected error.
  if (!result.get("status").optional) return ending === "aborted" ? "failed" : "stopped";
  const status = result.get("status").oneOf(["succeeded", "failed", "skipped"]);
  if (status !== "succeeded") return status === "failed" ? "failed" : "not_run";
  // Chaos Toolkit calls it a success whatever the exit code or HTTP status.
  const output = result.get("output");
  const code = output.has("status") ? (output.get("status").measure() ?? 0) : 0;
  return (type === "process" && code !== 0) || (type === "http" && code >= 400) ? "failed" : "succeeded";
}

function readChecks(states: Field, method: readonly Field[], context: Context): Check[] {
  const timed = (result: Field, check: Check): Check => {
    const end = result.get("end").optional?.time();
    return end === undefined ? check : { ...check, steps_begun: context.order.begunBy(end) };
  };
  const hypothesis = (state: Field, phase: Check["phase"]): Check[] => {
    const probes = state
      .get("probes")
      .items(MAX_STEPS)
      .filter((probe) => probe.has("tolerance_met") || raised(probe));
    const checks = probes.map((probe) => {
      const check = toCheck(probe, phase, context);
      return phase === "during" ? timed(probe, check) : check;
    });
    const unexplained = state.get("steady_state_met").value === false && checks.every((check) => check.passed);
    return unexplained ? [...checks, { name: "steady-state hypothesis", phase, passed: false }] : checks;
  };
  // Chaos Toolkit applies no tolerance to a probe of the method, so one matters only if it raised.
  const raisedInMethod = method.filter((result) => !isActionResult(result) && raised(result));
  return mergeRepeatedChecks([
    ...hypothesis(states.get("before"), "before"),
    ...raisedInMethod.map((result) => timed(result, toCheck(result, "during", context))),
    ...states
      .get("during")
      .items()
      .flatMap((state) => hypothesis(state, "during")),
    ...hypothesis(states.get("after"), "after"),
  ]);
}

function raised(result: Field): boolean {
  return result.get("status").value === "failed";
}

function toCheck(result: Field, phase: Check["phase"], { redactor, providers }: Context): Check {
  const activity = result.get("activity");
  const passed = !raised(result) && result.get("tolerance_met").value === true;
  const observed = observedIn(result, passed);
  const tolerance = activity.get("tolerance");
  return {
    name: redactor.text(activity.get("name").name()),
    phase,
    passed,
    observed: isWorthKeeping(passed, observed) ? redactor.output(observed) : undefined,
    expected: redactor.output(tolerance.has("provider") ? tolerance.get("name").value : tolerance.value),
    provider: providers.read(activity.get("provider")),
  };
}

/** The error that a traceback ends in, the code of a request or a process, or else the output. Never a header or a body. */
function observedIn(result: Field, passed = false): Json | undefined {
  const lines = [result.get("exception").value].flat().filter((line) => typeof line === "string");
  const error = lines.findLast((line) => /^[\w.]+(?::|\s*$)/.test(line)) ?? lines.at(-1);
  if (error) return error.replace(/^(?:chaoslib\.exceptions\.\w+: )+/, "");

  const output = result.get("output").value;
  if (!isObject(output) || typeof output.status !== "number") return output;
  if ("headers" in output || "body" in output) return output.status;
  if (!("stdout" in output || "stderr" in output)) return output;
  const printed = passed ? "" : output.stderr || output.stdout;
  return printed && typeof printed === "string" ? `exit ${output.status}: ${printed}` : `exit ${output.status}`;
}
