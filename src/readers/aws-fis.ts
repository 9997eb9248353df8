import { compact } from "../base/collections.ts";
import { isObject } from "../base/json.ts";
import { compareText } from "../base/text.ts";
import type { Check, Outcome, Run, Status, Step } from "../model/run.ts";
import type { Field } from "../parse/field.ts";
import { MAX_STEPS } from "../parse/limits.ts";
import { redactor } from "../redact/redactor.ts";
import { millisecondsBetween, type Reader } from "./reader.ts";
import { optionalName, type Selection } from "./shared/kubernetes.ts";

const UNFINISHED = ["pending", "initiating", "running", "stopping"] as const;
const FINISHED = ["completed", "stopped", "failed", "cancelled"] as const;
const WAIT = "aws:fis:wait";
const ASSERTION = "aws:cloudwatch:assert-alarm-state";

export const awsFis: Reader = {
  signature: /\bexperimentTemplateId["']?:/,
  recognises: (document) => experimentIn(document).has("experimentTemplateId"),
  read(document, reading) {
    const experiment = experimentIn(document);
    const id = experiment.get("id").id();
    const state = experiment.get("state").get("status");
    const ending = FINISHED.find((one) => one === state.oneOf([...UNFINISHED, ...FINISHED]));
    if (!ending) reading.skipped.push(`FIS experiment ${id} is still in progress`);
    else if (!experiment.has("actions")) reading.skipped.push(SUMMARY);
    else if (experiment.get("experimentOptions").get("actionsMode").value === "skip-all") {
      reading.skipped.push(`FIS experiment ${id} was a preview of its targets, and injected nothing`);
    } else reading.runs.push(readRun(experiment, id, ending));
  },
};

const SUMMARY = "a summary of FIS experiments has no actions or targets. Export each with `aws fis get-experiment`";

export const awsFisOther: Reader = {
  signature: /"experimentTemplate":/,
  recognises: ({ value }) =>
    isObject(value) &&
    (isObject(value.experimentTemplate) ||
      (Array.isArray(value.experiments) && value.experiments.some((one) => isObject(one) && one.experimentTemplateId))),
  read: (document, reading) =>
    void reading.skipped.push(document.has("experiments") ? SUMMARY : "an FIS template is no run"),
};

/** `--query experiment` leaves out the wrapper. */
function experimentIn(document: Field): Field {
  return document.has("experiment") ? document.get("experiment") : document;
}

interface Action {
  readonly name: string;
  readonly id: string;
  readonly field: Field;
  readonly outcome: Outcome;
  readonly start?: bigint;
}

function readRun(experiment: Field, id: string, ending: (typeof FINISHED)[number]): Run {
  const start = (experiment.get("startTime").optional ?? experiment.get("creationTime")).instant();
  const actions = actionsOf(experiment.get("actions"));
  const faults = actions.filter((action) => action.id !== WAIT && action.id !== ASSERTION);
  const assertions = actions.filter((action) => action.id === ASSERTION).flatMap((one) => assertionOf(one, faults));
  const missed = assertions.find(({ passed }) => !passed);
  const alarms = experiment
    .get("stopConditions")
    .items(MAX_STEPS)
    .filter((condition) => condition.get("source").value === "aws:cloudwatch:alarm")
    // The rest of the ARN holds the account's id.
    .map((condition) => optionalName(condition.get("value"))?.replace(/^arn:.*?:alarm:/, "") ?? "alarm");
  const reason = reasonOf(experiment);

  let status: Status = ending === "completed" || ending === "failed" ? ending : "interrupted";
  if (ending === "stopped" && alarms.length > 0 && /stop ?condition|alarm/i.test(reason ?? "")) status = "halted";
  else if (missed?.phase === "before") status = "aborted";
  else if (missed && faults.every(({ outcome }) => outcome !== "failed")) status = "deviated";

  // FIS does not say which of several alarms went off.
  const guard = alarms.join(" or ");
  const watched: Check[] =
    status === "halted"
      ? [{ name: guard, phase: "during", passed: false }]
      : alarms.filter(() => status === "completed").map((name) => ({ name, phase: "during", passed: true }));
  return compact<Run>({
    tool: "aws-fis",
    id,
    title: redactor.text(experiment.get("experimentTemplateId").id()),
    status,
    reason: status === "failed" || status === "interrupted" ? reason : undefined,
    started_at_ns: String(start),
    duration_ms: millisecondsBetween(start, experiment.get("endTime").optional?.instant()),
    steps: faults.map((action) => stepOf(action, experiment.get("targets"))),
    checks: [...assertions, ...watched],
    rollbacks: [],
    halt: status === "halted" ? { guard_name: guard } : undefined,
  });
}

function reasonOf(part: Field): string | undefined {
  return redactor.output(part.get("state").get("reason").value)?.replace(/\b\d{12}\b/g, "[account]");
}

const OUTCOMES = new Map<string, Outcome>([
  ["completed", "succeeded"],
  ["failed", "failed"],
  ["stopped", "stopped"],
]);

/** By name, since the order in which parallel actions start differs from run to run. */
function actionsOf(actions: Field): Action[] {
  const entries = actions.entries().sort(([a], [b]) => compareText(a, b));
  if (entries.length > MAX_STEPS) actions.refuse(`has more than ${MAX_STEPS} entries. Split the experiment`);
  return entries.map(([name, field]) => ({
    name: redactor.text(name),
    id: redactor.text(field.get("actionId").id()),
    field,
    outcome:
      OUTCOMES.get(
        field
          .get("state")
          .get("status")
          .oneOf([...UNFINISHED, ...FINISHED, "skipped"]),
      ) ?? "not_run",
    start: field.get("startTime").optional?.instant(),
  }));
}

function assertionOf({ name, field, outcome, start }: Action, faults: readonly Action[]): Check[] {
  if (outcome !== "succeeded" && outcome !== "failed") return [];
  const after = field.get("startAfter").items();
  const follows = faults.some((fault) =>
    start !== undefined && fault.start !== undefined
      ? fault.start < start
      : after.some(({ value }) => value === fault.name),
  );
  const passed = outcome === "succeeded";
  return [
    compact({ name, phase: follows ? "after" : "before", passed, observed: passed ? undefined : reasonOf(field) }),
  ];
}

function stepOf({ name, id, field, outcome }: Action, targets: Field): Step {
  const parameters = field.get("parameters");
  const selections = field
    .get("targets")
    .entries()
    .map(([, key]) => selectionOf(targets.get(key.text())));
  // An SSM action runs a document, whose name tells what it does. Its parameters may hold anything, and are left out.
  const fault = optionalName(parameters.get("documentArn"))?.replace(/^.*\/(?:AWSFIS-)?(?:Run-)?/, "");
  const input = compact({ selections, fault, duration: optionalName(parameters.get("duration")) });
  return compact<Step>({
    name,
    outcome,
    provider: { type: "plugin", plugin: "aws-fis", function: id, arguments: input },
    error: outcome === "failed" ? reasonOf(field) : undefined,
  });
}

/** The resources that people name. Instances, tasks, volumes and subnets have only generated ids. */
const NAMED_RESOURCE =
  /^arn:[^:]*:(?:(?:rds|lambda|elasticache):[^:]*:\d*:\w+:|dynamodb:[^:]*:\d*:table\/|ecs:[^:]*:\d*:service\/[^/]+\/|s3:::)([\w.-]+)/;

function selectionOf(target: Field): Selection {
  const parameter = (name: string): string | undefined => optionalName(target.get("parameters").get(name));
  const selected = (type: string): string[] =>
    parameter("selectorType") === type ? (parameter("selectorValue")?.split(",") ?? []) : [];
  const arns = target.get("resourceArns").items(MAX_STEPS);
  const tags = target
    .get("resourceTags")
    .entries()
    .filter(([key]) => /^(?:service|app|application|name)$/i.test(key))
    .map(([key, value]) => [key, optionalName(value) ?? ""]);
  return compact({
    namespace: parameter("namespace"),
    labels: selected("labelSelector").join() || undefined,
    tags: Object.fromEntries(tags),
    names: [
      parameter("service") ?? [],
      selected("deploymentName"),
      arns.flatMap((arn) => NAMED_RESOURCE.exec(arn.text())?.[1] ?? []),
    ].flat(),
    pods: selected("podName"),
  });
}
