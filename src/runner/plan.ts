import { ChaosGraphError, prefixErrors } from "../base/errors.ts";
import { readBytes } from "../ingest/read-bytes.ts";
import type { Activity as DefinedActivity, Definition } from "../model/definition.ts";
import { readDocument } from "../readers/registry.ts";
import { secretsIn } from "../redact/known-secrets.ts";
import { REDACTED } from "../redact/patterns.ts";
import { type Experiment, parseExperiment, type RunLocation, type RunnableActivity } from "./experiment.ts";
import { bindProvider, type RunStep } from "./providers/bind.ts";
import { inheritedSecrets, Secrets } from "./secrets.ts";
import { type ToleranceCheck, toleranceCheck } from "./tolerance.ts";
import { resolveVariables, SHELL_NAME, substituted, type Variable } from "./variables.ts";

/** An experiment that is ready to run. Secret values are held only by `run`, `withinTolerance` and `secrets`. */
export interface RunPlan {
  /** What the store keeps. */
  readonly definition: Definition;
  /** The experiment with its secret variables blanked. Its providers may still spell a secret out. */
  readonly experiment: Experiment;
  readonly hypothesis: readonly PlannedStep[];
  readonly guards: readonly Guard[];
  readonly method: readonly PlannedStep[];
  readonly rollbacks: readonly PlannedStep[];
  readonly secrets: Secrets;
  readonly warnings: readonly string[];
}

export interface PlannedStep extends DefinedActivity {
  readonly run: RunStep;
  readonly withinTolerance?: ToleranceCheck;
  readonly pause_before_s: number;
  readonly pause_after_s: number;
}

export interface Guard extends PlannedStep {
  readonly min_breaches: number;
}

/** For a guard that sets no timeout: a probe that hangs could never halt the run. */
const GUARD_TIMEOUT_S = 30;

/** Reads, resolves and checks an experiment. Nothing is executed. */
export function prepare(path: string, given: Readonly<Record<string, string>>, location: RunLocation): RunPlan {
  const written = parseExperiment(readBytes(path));
  const variables = resolveVariables(written, given, location);
  const real = substituted(written, variables);
  const declared = variables.filter(({ secret }) => secret).map(({ value }) => value);
  const suspected = secretsIn([real, variables.map(({ value }) => value)]);
  const secrets = new Secrets(declared, [...suspected, ...inheritedSecrets()]);

  const blanked = variables.map((variable) => (variable.secret ? { ...variable, value: REDACTED } : variable));
  const experiment = substituted(written, blanked);
  const definition = definitionOf(experiment, blanked, [...declared, ...suspected]);
  const { env, warnings } = environmentOf(variables);

  const bind = (
    place: string,
    activities: readonly RunnableActivity[],
    described: readonly DefinedActivity[],
  ): PlannedStep[] =>
    activities.map(({ provider, tolerance, pause_before_s, pause_after_s }, index) =>
      prefixErrors(`${place}[${index}]`, () => {
        // The definition was read from these very activities.
        const step = described[index] as DefinedActivity;
        return {
          ...step,
          run: bindProvider(provider, location, env),
          withinTolerance: tolerance && step.type === "probe" ? toleranceCheck(tolerance) : undefined,
          pause_before_s: pause_before_s ?? 0,
          pause_after_s: pause_after_s ?? 0,
        };
      }),
    );
  const guardProbes = real.guards.map(({ probe }): RunnableActivity => {
    const { provider } = probe;
    if (provider.type === "native") return probe;
    return { ...probe, provider: { ...provider, timeout_s: provider.timeout_s ?? GUARD_TIMEOUT_S } };
  });
  try {
    return {
      definition,
      experiment,
      hypothesis: bind(
        "steady_state_hypothesis.probes",
        real.steady_state_hypothesis?.probes ?? [],
        definition.hypothesis,
      ),
      guards: bind("guards", guardProbes, definition.guards).map((step, index) => ({
        ...step,
        min_breaches: real.guards[index]?.min_breaches ?? 1,
      })),
      method: bind("method", real.method, definition.method),
      rollbacks: bind("rollbacks", real.rollbacks, definition.rollbacks),
      secrets,
      warnings,
    };
  } catch (error) {
    throw error instanceof ChaosGraphError ? new ChaosGraphError(secrets.output(error.message)) : error;
  }
}

/** Goes through the same reader as an ingested definition. That reader redacts every value listed under `secrets`. */
function definitionOf(experiment: Experiment, variables: readonly Variable[], secrets: readonly string[]): Definition {
  const configuration = variables
    .filter(({ name, secret }) => name.startsWith("config.") && !secret)
    .map(({ name, value }) => [name.slice("config.".length), { type: "inline", value }]);
  const document = { ...experiment, configuration: Object.fromEntries(configuration), secrets: { ...secrets } };
  const { definitions, refused } = readDocument(Buffer.from(JSON.stringify(document)));
  if (!definitions[0]) throw new ChaosGraphError(refused.join("; "));
  return definitions[0];
}

function environmentOf(variables: readonly Variable[]): { env: Record<string, string>; warnings: string[] } {
  const env: Record<string, string> = {};
  const warnings: string[] = [];
  for (const { name, value, exported } of variables) {
    if (exported === undefined) continue;
    if (SHELL_NAME.test(exported)) env[exported] = value;
    else warnings.push(`Steps do not get ${name} in their environment, because ${exported} is no shell identifier.`);
  }
  return { env, warnings };
}
