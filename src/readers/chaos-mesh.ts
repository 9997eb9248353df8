import { compact } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { NS_PER_SECOND } from "../base/time.ts";
import type { Run, Step } from "../model/run.ts";
import type { Field } from "../parse/field.ts";
import { MAX_STEPS } from "../parse/limits.ts";
import { secretsIn } from "../redact/known-secrets.ts";
import { Redactor, redactor } from "../redact/redactor.ts";
import { millisecondsBetween, type Reader } from "./reader.ts";
import {
  describeObject,
  generatedFrom,
  isOfGroup,
  labelsOf,
  namespaceOf,
  optionalName,
  type Selection,
  withoutSuffix,
} from "./shared/kubernetes.ts";

const FAULT_KIND = /^(Pod|Network|Stress|IO|Time|DNS|HTTP|JVM|Kernel|Block|AWS|GCP|Azure|PhysicalMachine)Chaos$/;
/** These are over once injected, yet their status says `Run` and `Injected` for good. */
const ONE_SHOT = /^(?:pod-kill|container-kill|aws-ec2-restart|gcp-node-reset|azure-vm-restart)$/;

export const chaosMesh: Reader = {
  signature: /apiVersion["']?: *["']?chaos-mesh\.org\//,
  recognises: (document) => isOfGroup(document, "chaos-mesh.org"),
  read(object, reading) {
    const kind = object.get("kind").text();
    const family = FAULT_KIND.exec(kind)?.[1]?.toLowerCase();
    const run = family
      ? readFault(object, faultName(family, object.get("spec")))
      : /^(?:Schedule|Workflow)$/.test(kind)
        ? "only starts faults. Its runs are the objects that it creates, such as PodChaos"
        : "is no fault";
    if (typeof run === "string") reading.skipped.push(`${describeObject(object)} ${run}`);
    else reading.runs.push(run);
  },
};

export const chaosMeshStatus: Reader = {
  signature: /"containerRecords"/,
  recognises: (document) => document.has("conditions") && document.has("experiment"),
  read: (document) =>
    document.refuse(
      "is only the status of a Chaos Mesh object, with no name, kind or id. " +
        "Export the whole object with `kubectl get … -o json`",
    ),
};

function faultName(family: string, spec: Field): string {
  const present = (of: Field, keys: readonly string[]): string => keys.filter((key) => of.get(key).value).join("-");
  const action =
    optionalName(spec.get("action")) ??
    (family === "time" ? "shift" : undefined) ??
    (present(spec.get("stressors"), ["cpu", "memory"]) || present(spec, ["abort", "delay", "replace", "patch"]));
  return family === "pod" && action ? action : [family, action].filter(Boolean).join("-");
}

/** What the status says, in the layout of either major version. */
interface Progress {
  readonly ended: boolean;
  readonly injected: boolean;
  readonly start?: bigint;
  readonly end?: bigint;
  /** Why it was not injected. */
  readonly problem?: string;
  /** Why the fault could not be removed. */
  readonly recoveryError?: string;
  /** `namespace/pod`, and perhaps `/container`. */
  readonly pods: readonly string[];
}

/** The run, or why the object is none. */
function readFault(object: Field, fault: string): Run | string {
  const [metadata, spec, status] = [object.get("metadata"), object.get("spec"), object.get("status")];
  const experiment = status.get("experiment");
  const isVersion1 = experiment.has("phase");
  if (!isVersion1 && !experiment.has("desiredPhase")) return "has not run";
  // A failure's message can repeat the spec.
  const specRedactor = new Redactor(secretsIn(spec.value));
  const progress = isVersion1
    ? version1Progress(status, specRedactor)
    : progressOf(experiment, ONE_SHOT.test(fault), specRedactor);
  if (!progress.ended) return "is still running";
  const annotation = metadata.get("annotations").get("experiment.chaos-mesh.org/pause").plain;
  const conditions = status.get("conditions").items();
  const paused =
    annotation === "true" ||
    conditions.some((one) => one.get("type").value === "Paused" && /^true$/i.test(one.get("status").plain));
  if (paused && !progress.injected) return "is paused, and has injected nothing";

  const start = progress.start ?? metadata.get("creationTimestamp").time();
  const title = titleOf(object);
  const uid =
    metadata.get("uid").optional?.id() ?? `chaos-mesh-${sha256(`${describeObject(object)} ${start}`).slice(0, 16)}`;
  const step: Step = {
    name: fault,
    outcome: progress.injected ? "succeeded" : progress.pods.length > 0 ? "failed" : "not_run",
    provider: {
      type: "plugin",
      plugin: "chaos-mesh",
      function: fault,
      arguments: { selections: selectionsOf(object, progress.pods), ...settingsOf(spec) },
    },
    error: progress.injected ? undefined : progress.problem,
  };
  const problem = progress.pods.length > 0 ? "the fault was not injected" : "the selector matched nothing";
  return compact<Run>({
    tool: "chaos-mesh",
    // In version 1 a single object repeats on its schedule.
    id: isVersion1 && spec.has("scheduler") ? `${uid}-${start / NS_PER_SECOND}` : uid,
    title,
    status: !progress.injected ? "failed" : paused && !ONE_SHOT.test(fault) ? "interrupted" : "completed",
    reason: progress.injected ? undefined : [problem, progress.problem].filter(Boolean).join(": "),
    started_at_ns: String(start),
    duration_ms: millisecondsBetween(start, progress.end),
    steps: [compact(step)],
    checks: [],
    rollbacks: progress.recoveryError ? [{ name: "recover", outcome: "failed", error: progress.recoveryError }] : [],
  });
}

function progressOf(experiment: Field, isOneShot: boolean, specRedactor: Redactor): Progress {
  const records = experiment.get("containerRecords").items();
  const eventsOf = (record: Field): Field[] => record.get("events").items();
  const events = records.flatMap(eventsOf);
  const is = (event: Field | undefined, operation: string, type: string): boolean =>
    event?.get("operation").value === operation && event.get("type").value === type;
  const message = (event: Field | undefined): string | undefined =>
    event && (specRedactor.output(event.get("message").value) ?? "no reason given");
  const phases = records.map((record) => optionalName(record.get("phase")) ?? "");
  const injected =
    phases.includes("Injected") ||
    records.some((record) => Number(record.get("injectedCount").optional?.text()) > 0) ||
    events.some((event) => is(event, "Apply", "Succeeded"));
  const recoveryError = records.map((record) => eventsOf(record).at(-1)).find((last) => is(last, "Recover", "Failed"));
  const problem = events.findLast((event) => is(event, "Apply", "Failed"));
  const stopped = experiment.get("desiredPhase").oneOf(["run", "stop"]) === "stop";
  const lifted =
    phases.every((phase) => phase === "Not Injected") || recoveryError !== undefined || (!injected && !!problem);
  const times = events.flatMap((event) => event.get("timestamp").optional?.time() ?? []);
  const keepsNoEvents = records.length > 0 && events.length === 0;
  return {
    ended: (stopped && lifted) || (isOneShot && injected && (stopped || phases.every((one) => one === "Injected"))),
    injected,
    end: times.sort((a, b) => Number(a - b)).at(-1),
    problem: keepsNoEvents ? "this release of Chaos Mesh keeps no record that shows it" : message(problem),
    recoveryError: message(recoveryError),
    pods: records.flatMap((record) => optionalName(record.get("id")) ?? []),
  };
}

function version1Progress(status: Field, specRedactor: Redactor): Progress {
  const experiment = status.get("experiment");
  const phase = optionalName(experiment.get("phase")) ?? "";
  const pods = experiment.get("podRecords").items();
  return {
    ended: /^(?:Finished|Failed|Paused)$/.test(phase) || (phase === "Waiting" && pods.length > 0),
    injected: phase !== "Failed" && pods.length > 0,
    start: experiment.get("startTime").optional?.time(),
    end: experiment.get("endTime").optional?.time(),
    problem: specRedactor.output(status.get("failedMessage").value ?? experiment.get("reason").value),
    pods: pods.map((pod) => `${optionalName(pod.get("namespace"))}/${optionalName(pod.get("name"))}`),
  };
}

/** The children of a Schedule or a Workflow get random names, so they go by their parent's. */
function titleOf(object: Field): string {
  const metadata = object.get("metadata");
  const label = (name: string): string | undefined => optionalName(metadata.get("labels").get(name));
  const owners = metadata.get("ownerReferences").items();
  const owner = owners.find((one) => one.get("kind").value === "Schedule");
  const [own, managedBy] = [optionalName(metadata.get("name")), label("managed-by")];
  // Other software uses this label too, but only a Schedule's child is named after it.
  const schedule = owner ? optionalName(owner.get("name")) : own?.startsWith(`${managedBy}-`) ? managedBy : undefined;
  // A Workflow adds one suffix to a step's name, and another to a Schedule that the step creates.
  const step = withoutSuffix(schedule, 2) ?? withoutSuffix(label("chaos-mesh.org/controlled-by"));
  const parents = [withoutSuffix(label("chaos-mesh.org/workflow")), step].filter(Boolean).join("/");
  const name = parents || generatedFrom(object) || own;
  return `${namespaceOf(object)}/${name ?? metadata.get("name").expected("a name")}`;
}

/** A network fault may name a second side. For an HTTP fault, `target` is only a word. */
function selectionsOf(object: Field, records: readonly string[]): Selection[] {
  const spec = object.get("spec");
  const sides = [spec, spec.get("target")].filter((side) => side.has("selector"));
  // A machine's record looks like a pod's.
  const ofPods = object.get("kind").value === "PhysicalMachineChaos" ? [] : records;
  const picked = ofPods.map((id) => id.split("/")).filter((parts) => parts.length > 1);
  return sides.flatMap((side, index): Selection[] => {
    const selector = side.get("selector");
    const listed = selector.get("pods").entries();
    const names = (list: Field): string[] => list.items(MAX_STEPS).flatMap((name) => optionalName(name) ?? []);
    if (listed.length > 0)
      return listed.map(([podNamespace, pods]) => ({ namespace: redactor.text(podNamespace), pods: names(pods) }));

    const expressions = selector
      .get("expressionSelectors")
      .items(MAX_STEPS)
      .filter((one) => one.get("operator").value === "In")
      .map((one) => `${optionalName(one.get("key"))} in (${names(one.get("values")).join()})`);
    const labels = [labelsOf(selector.get("labelSelectors")), ...expressions].filter(Boolean).join();
    const given = names(selector.get("namespaces"));
    const namespaces = given.length > 0 ? given : [picked[0]?.[0] ?? namespaceOf(object)];
    return namespaces.slice(0, 20).map((namespace) => {
      const pods =
        index === 0 ? picked.filter(([podNamespace]) => podNamespace === namespace).map(([, pod = ""]) => pod) : [];
      return { namespace, labels, pods: pods.slice(0, 100) };
    });
  });
}

/** How hard the fault hit. The rest of a spec can hold request bodies, scripts and keys. */
function settingsOf(spec: Field): ReturnType<typeof redactor.object> {
  const keys = ["duration", "mode", "value", "delay", "loss", "bandwidth", "stressors", "timeOffset", "percent"];
  return redactor.object(
    Object.fromEntries(keys.filter((key) => spec.has(key)).map((key) => [key, spec.get(key).value])),
  );
}
