import { z } from "zod";
import { ChaosGraphError } from "../base/errors.ts";
import { isObject, type Json } from "../base/json.ts";
import { MAX_NAME_LENGTH, MAX_STEPS } from "../parse/limits.ts";
import { parseDocument, syntaxOf, textOf } from "../parse/syntax.ts";

// Ingest reads an experiment leniently. To run one we are strict: a misspelt `rollbacks` must not be passed over.

export const RUN_IN_TUMULT = "Run it with `tumult run`, then give its journal to `chaosgraph ingest`";

const MAX_BYTES = 10 * 2 ** 20;
/** A timer cannot wait much longer. */
const MAX_SECONDS = 24 * 86_400;
const MOST_PROBLEMS = 5;

/** TOON written by hand leaves `5` and `true` unquoted. */
const text = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string(),
);
const name = text.pipe(z.string().max(MAX_NAME_LENGTH));
const json = z.custom<Json>((value) => value !== undefined, "is missing");
const seconds = z.number().min(0).max(MAX_SECONDS);
const timeout = seconds.positive().nullish();

function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => value ?? [], z.array(item).max(MAX_STEPS)).default([]);
}

function map<Item extends z.ZodType>(item: Item): z.ZodType<Record<string, z.output<Item>>> {
  return z.preprocess((value) => value ?? {}, z.record(z.string(), item)).default({});
}

const call = { plugin: name, function: name, arguments: map(json) };
const provider = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("process"), path: text, arguments: list(text), env: map(text), timeout_s: timeout }),
  z.strictObject({ type: z.literal("script"), ...call, timeout_s: timeout }),
  z.strictObject({ type: z.literal("native"), ...call }),
]);

const tolerance = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("exact"), value: json }),
  z
    .strictObject({ type: z.literal("range"), from: z.number(), to: z.number() })
    .refine(({ from, to }) => from <= to, "`from` must not be above `to`"),
  z.strictObject({ type: z.literal("regex"), pattern: text }),
  z.strictObject({ type: z.literal("number") }),
]);

const activity = z.strictObject({
  name,
  activity_type: z.enum(["action", "probe"]),
  provider,
  tolerance: tolerance.nullish(),
  pause_before_s: seconds.nullish(),
  pause_after_s: seconds.nullish(),
  background: z.boolean().nullish(),
  label_selector: map(text),
});
const someActivities = z.array(activity).min(1, "needs at least one step").max(MAX_STEPS);

const guard = z.strictObject({
  name,
  probe: activity.refine(
    (probe) => probe.activity_type === "probe" && probe.tolerance,
    "must be a probe with a tolerance, which states the safe condition",
  ),
  min_breaches: z.int().min(1).default(1),
});

const fromEnvironment = z.strictObject({ type: z.literal("env"), key: text });
const inline = z.strictObject({ type: z.literal("inline"), value: text });
const fromFile = z.strictObject({ type: z.literal("file"), path: text });

const estimate = z.strictObject({
  expected_outcome: z.enum(["recovered", "deviated", "unaffected"]),
  expected_recovery_s: z.number().nullish(),
  expected_degradation: z.enum(["none", "minor", "moderate", "severe"]).nullish(),
  expected_data_loss: z.boolean().nullish(),
  confidence: z.enum(["low", "medium", "high"]).nullish(),
  rationale: text.nullish(),
  prior_runs: z.int().nullish(),
});

const regulatory = z.strictObject({
  frameworks: list(name),
  requirements: list(z.strictObject({ id: name, description: text, evidence: text })),
  tester: z.strictObject({ name, kind: z.enum(["internal", "external"]) }).nullish(),
  scenarios: z.array(text).nullish(),
});

const target = z.strictObject({
  system: name,
  technology: name.nullish(),
  environment: name.nullish(),
  criticality: name.nullish(),
  namespace: name.nullish(),
  version: name.nullish(),
});

const experiment = z.strictObject({
  version: z.literal("v1").optional(),
  kind: z.enum(["chaos", "performance", "load", "robustness", "security"]).nullish(),
  title: name.default(""),
  description: text.nullish(),
  tags: list(name),
  configuration: map(z.discriminatedUnion("type", [fromEnvironment, inline])),
  secrets: map(map(z.discriminatedUnion("type", [fromEnvironment, fromFile]))),
  steady_state_hypothesis: z.strictObject({ title: name, probes: someActivities }).nullish(),
  guards: list(guard),
  blast_radius: text.nullish(),
  max_concurrent_faults: z.int().min(1).nullish(),
  method: someActivities,
  rollbacks: list(activity),
  recovery: z.strictObject({ window_s: seconds.max(3600).optional(), interval_s: timeout }).nullish(),
  estimate: estimate.nullish(),
  regulatory: regulatory.nullish(),
  target: target.nullish(),
  // Tumult does nothing with this either.
  baseline: json.optional(),
});

export type Experiment = z.output<typeof experiment>;
export type RunnableActivity = z.output<typeof activity>;
export type RunnableProvider = z.output<typeof provider>;
export type Tolerance = z.output<typeof tolerance>;

/** Where a run takes place. */
export interface RunLocation {
  /** The working directory of its steps. */
  readonly folder: string;
  /** The absolute form of a path. Throws if the run may not use it. */
  readonly permit: (path: string) => string;
}

const UNSUPPORTED: Readonly<Record<string, string>> = {
  load: "load",
  controls: "controls",
  nfr: "objectives (nfr)",
  rto_target_s: "objectives (rto_target_s)",
  rpo_target_s: "objectives (rpo_target_s)",
};

export function parseExperiment(bytes: Uint8Array): Experiment {
  if (bytes.length > MAX_BYTES) throw new ChaosGraphError("larger than 10 MiB. Split the experiment");
  const source = textOf(bytes);
  const document = parseDocument(source, syntaxOf(source) ?? "TOON");
  if (!isObject(document) || !("method" in document)) {
    throw new ChaosGraphError("not a Tumult experiment, which has a `method`. Give a journal to `chaosgraph ingest`");
  }
  const entries: [string, unknown][] = Object.entries(document);
  const unsupported = entries.flatMap(([key, value]) => {
    if (key === "kind" && value === "dr") return "objectives (kind: dr)";
    const isEmpty = value === null || (Array.isArray(value) && value.length === 0);
    return Object.hasOwn(UNSUPPORTED, key) && !isEmpty ? UNSUPPORTED[key] : [];
  });
  if (unsupported.length > 0) {
    throw new ChaosGraphError(`ChaosGraph does not run ${unsupported.join(", ")}. ${RUN_IN_TUMULT}`);
  }
  return checked(experiment, Object.fromEntries(entries.filter(([key]) => !Object.hasOwn(UNSUPPORTED, key))));
}

/** Throws an error that names each place that does not fit, and quotes no value. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { success, data, error } = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "is missing" : undefined),
  });
  if (success) return data;
  const problems = error.issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  const more = problems.length > MOST_PROBLEMS ? `; and ${problems.length - MOST_PROBLEMS} more` : "";
  throw new ChaosGraphError(`${problems.slice(0, MOST_PROBLEMS).join("; ")}${more}. Correct the experiment`);
}
