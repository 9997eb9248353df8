import { compact } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { ChaosGraphError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { compareText, shorten } from "../base/text.ts";
import { NS_PER_SECOND } from "../base/time.ts";
import type { Category, Check, Run, Step } from "../model/run.ts";
import { Field } from "../parse/field.ts";
import { MAX_NAME_LENGTH, MAX_STEPS } from "../parse/limits.ts";
import { parseYaml } from "../parse/yaml.ts";
import { secretsIn } from "../redact/known-secrets.ts";
import { Redactor, redactor } from "../redact/redactor.ts";
import { millisecondsBetween, type Reader } from "./reader.ts";
import { labelsOf, optionalName, type Selection } from "./shared/kubernetes.ts";
import { mergeRepeatedChecks } from "./shared/step-order.ts";

export const krkn: Reader = {
  logHeading: /Chaos data:\s*(?=\{)/g,
  signature: /"run_uuid"\s*:|"telemetry"\s*:\s*\{\s*"scenarios"|Chaos data:/,
  recognises: (document) => {
    const telemetry = telemetryIn(document);
    return telemetry.has("scenarios") && (telemetry !== document || telemetry.has("run_uuid"));
  },
  read(document, reading) {
    const scenarios = telemetryIn(document).get("scenarios").items().map(scenarioOf);
    if (scenarios.length === 0) reading.skipped.push("a Krkn run with no scenario");
    else reading.runs.push(readRun(document, scenarios));
  },
};

function telemetryIn(document: Field): Field {
  return document.has("telemetry") ? document.get("telemetry") : document;
}

interface Scenario {
  readonly step: Step;
  readonly start: bigint;
  readonly end?: bigint;
  readonly checks: readonly Check[];
}

function readRun(document: Field, scenarios: readonly Scenario[]): Run {
  const telemetry = telemetryIn(document);
  const times = scenarios.flatMap(({ start, end = start }) => [start, end]).sort((a, b) => Number(a - b));
  const [start = 0n] = times;
  const checks = mergeRepeatedChecks([
    ...scenarios.flatMap((scenario) => scenario.checks),
    ...healthChecksOf(telemetry, start),
    ...alertsOf(document.get("critical_alerts")),
  ]);
  // Each iteration repeats the scenarios. One of each outcome is enough.
  const steps = [...new Map(scenarios.map(({ step }) => [`${step.outcome} ${step.name}`, step])).values()];
  if (steps.length > MAX_STEPS) telemetry.refuse(`has more than ${MAX_STEPS} different scenarios. Split the run`);
  const title = shorten([...new Set(steps.map(({ name }) => name))].join(", "), MAX_NAME_LENGTH);
  const aborted = checks.some(({ passed, phase }) => !passed && phase === "before");
  const deviated = checks.some(({ passed }) => !passed);
  const unexplained = !deviated && telemetry.get("job_status").optional?.boolean() === false;
  const failed = steps.some(({ outcome }) => outcome === "failed");
  const uuid = telemetry.get("run_uuid");
  return compact<Run>({
    tool: "krkn",
    id: uuid.value ? uuid.id() : `krkn-${sha256(`${title} ${start}`).slice(0, 16)}`,
    title,
    status: aborted ? "aborted" : failed || unexplained ? "failed" : deviated ? "deviated" : "completed",
    reason: unexplained && !failed ? "Krkn reports that the job failed, but not why" : undefined,
    started_at_ns: String(start),
    duration_ms: millisecondsBetween(start, times.at(-1)),
    steps,
    checks,
    rollbacks: [],
  });
}

function scenarioOf(scenario: Field): Scenario {
  // Before March 2024 the keys were in camel case.
  const either = (key: string, old: string): Field => scenario.get(scenario.has(old) ? old : key);
  const name = redactor.text(scenario.get("scenario").name());
  const exit = either("exit_status", "exitStatus");
  if (!/^-?\d+$/.test(exit.text())) exit.expected("a whole number");
  const affected = scenario.get("affected_pods");
  const [recovered, lost] = [affected.get("recovered").items(), affected.get("unrecovered").items()];
  const settings = settingsIn(scenario.get("parameters"), either("parameters_base64", "parametersBase64"));
  const fault = faultOf(optionalName(scenario.get("scenario_type")), settings);
  // The same status stands for a pod that did not come back and for a scenario that could not run.
  const ran = Number(exit.value) === 0 || lost.length > 0;
  const selections = /^(?:node|hog|zone|cluster_shut|network_chaos|managedcluster)/.test(fault)
    ? []
    : selectionsOf(settings, [...recovered, ...lost]);
  const observed = lost.length > 0 ? `${lost.length} of ${lost.length + recovered.length} did not recover` : undefined;
  const recovery = compact<Check>({ name: `pods recover from ${name}`, phase: "after", passed: !observed, observed });
  return {
    step: compact<Step>({
      name,
      outcome: ran ? "succeeded" : "failed",
      provider: { type: "plugin", plugin: "krkn", function: fault, arguments: { selections } },
      category: categoryOf(fault, settings),
      error: ran ? undefined : (errorOf(affected, settings) ?? `exit status ${exit.text()}`),
    }),
    start: either("start_timestamp", "startTimeStamp").instant(),
    end: either("end_timestamp", "endTimeStamp").optional?.instant(),
    checks: recovered.length + lost.length > 0 ? [recovery] : [],
  };
}

/** Krkn's message can repeat a scenario's settings, so their secrets are removed from it. */
function errorOf(affected: Field, settings: readonly Field[]): string | undefined {
  return new Redactor(secretsIn(settings.map(({ value }) => value))).output(affected.get("error").value);
}

/** Every map in the scenario's file, since each family nests its settings in its own way. */
function settingsIn(parameters: Field, encoded: Field): Field[] {
  const maps = (field: Field): Field[] => {
    if (Array.isArray(field.value)) return field.list().flatMap(maps);
    if (!isObject(field.value)) return [];
    const entries = field.entries().sort(([a], [b]) => compareText(a, b));
    return [field, ...entries.flatMap(([, value]) => maps(value))];
  };
  const given = maps(parameters).filter((map) => map.entries().length > 0);
  if (given.length > 0 || typeof encoded.value !== "string") return given.slice(0, MAX_STEPS);
  try {
    const documents = parseYaml(Buffer.from(encoded.value, "base64").toString());
    return documents.flatMap(({ value }) => maps(new Field(value, encoded, "decoded"))).slice(0, MAX_STEPS);
  } catch (error) {
    if (!(error instanceof ChaosGraphError)) throw error;
    return encoded.expected("a YAML file in base64");
  }
}

/** Krkn gives one type to every scenario of its general plugin, so there the `id` in the scenario's file is used. */
function faultOf(type: string | undefined, settings: readonly Field[]): string {
  const id = settings.map((map) => map.get("id").value).find((value) => typeof value === "string");
  const isGeneral = type === undefined || /^(?:pod_disruption|plugin)_scenarios$/.test(type);
  if (isGeneral && id && /^[\w-]{1,100}$/.test(id) && (!type || /network|shaping/.test(id))) return id;
  return type ?? "scenario";
}

function categoryOf(fault: string, settings: readonly Field[]): Category | undefined {
  if (/^(?:container|node|cluster_shut_down)_scenarios$/.test(fault)) return "outage";
  if (/^(?:pvc|syn_flood)_scenarios$/.test(fault)) return "resource";
  if (fault === "time_scenarios") return "clock";
  if (!/network|shaping/.test(fault)) return undefined;
  const effects = ["latency", "loss", "bandwidth"].filter((key) => settings.some((map) => map.get(key).value));
  return effects.join() === "latency" ? "latency" : "network";
}

function selectionsOf(settings: readonly Field[], pods: readonly Field[]): Selection[] {
  // Patterns are regular expressions, and name something only when they are plain.
  const literal = ({ value }: Field): string | undefined =>
    typeof value === "string"
      ? /^\^?([a-z\d]+(?:-[a-z\d]+)*)-?(?:\.[*+])?\$?$/.exec(value.slice(0, 253))?.[1]
      : undefined;
  const aimed = settings.flatMap((map): Selection[] => {
    const selector = map.get("label_selector").value ? map.get("label_selector") : map.get("pod_selector");
    const labels = Array.isArray(selector.value) ? undefined : labelsOf(selector)?.replace(/^\{|\}$|["']/g, "");
    const names = [literal(map.get("service_name")) ?? literal(map.get("name_pattern")) ?? []].flat();
    const pod = literal(map.get("pod_name"));
    if (!labels && !pod && names.length === 0) return [];
    const namespace = ["namespace", "namespace_pattern", "service_namespace"].map((key) => literal(map.get(key)));
    const inText = labels?.replace(/: +/g, "=");
    return [compact({ namespace: namespace.find(Boolean), labels: inText, names, pods: pod ? [pod] : [] })];
  });
  const seen = pods
    .slice(0, 100)
    .map((pod) => ({ space: optionalName(pod.get("namespace")), name: optionalName(pod.get("pod_name")) }));
  const podsIn = (namespace: string | undefined): string[] =>
    seen.flatMap(({ space, name }) => (name && (namespace ?? space) === space ? name : []));
  const spaces = [...new Set(seen.map(({ space }) => space))].sort();
  const selections: Selection[] = aimed.length > 0 ? aimed : spaces.map((namespace) => compact({ namespace }));
  return selections.map((one) => ({ ...one, pods: [...(one.pods ?? []), ...podsIn(one.namespace)] }));
}

const QUARTER_HOUR_NS = 900e9;

/** Each entry is a stretch of time in which a URL gave one status code. */
function healthChecksOf(telemetry: Field, start: bigint): Check[] {
  const entries = telemetry.get("health_checks").items();
  const timeOf = (entry: Field, key: string): bigint | undefined => entry.get(key).optional?.instant();
  // These times are local, and name no zone. Checking begins with the first scenario, which gives the offset.
  const [first = start] = entries.flatMap((one) => timeOf(one, "start_timestamp") ?? []).sort((a, b) => Number(a - b));
  const localStart = start + BigInt(Math.round(Number(first - start) / QUARTER_HOUR_NS) * QUARTER_HOUR_NS);
  return entries.map((entry) => {
    const code = entry.get("status_code");
    const isDown = code.plain !== "" && !/^[23]\d\d$/.test(code.plain);
    // Some releases mark the last stretch as good whatever its code, and any other as bad.
    const passed = !isDown && entry.get("status").boolean();
    const [began, ended] = [timeOf(entry, "start_timestamp"), timeOf(entry, "end_timestamp")];
    // A scenario's start is cut to whole seconds.
    const wasDown = isDown && began !== undefined && began < localStart + NS_PER_SECOND;
    const url = entry.get("url").text();
    return compact<Check>({
      name: shorten(redactor.text(url.replace(/[?#].*/s, "")), 200),
      phase: wasDown || (ended ?? localStart) < localStart ? "before" : "during",
      passed,
      observed: passed || isDown ? redactor.output(code.value) : undefined,
    });
  });
}

/** An empty list is no pass: Krkn also prints one when it was not asked to look. */
function alertsOf(alerts: Field): Check[] {
  const fired = (key: string, phase: Check["phase"]): Check[] =>
    (alerts.has(key) ? alerts.get(key).items() : []).map((alert) => ({
      name: `alert ${(alert.has("alertname") && optionalName(alert.get("alertname"))) || "without a name"}`,
      phase,
      passed: false,
    }));
  return [...fired("chaos_alerts", "during"), ...fired("post_chaos_alerts", "after")];
}
