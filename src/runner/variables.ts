import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { ChaosGraphError, prefixErrors } from "../base/errors.ts";
import { mapStrings } from "../base/json.ts";
import { readBytes } from "../ingest/read-bytes.ts";
import { isSecretName } from "../redact/patterns.ts";
import type { Experiment, RunLocation } from "./experiment.ts";

export interface Variable {
  /** As it is written between `${` and `}`. */
  readonly name: string;
  readonly value: string;
  readonly secret: boolean;
  /** The environment variable that hands it to steps. */
  readonly exported?: string;
}

export const SHELL_NAME = /^[A-Za-z_]\w*$/;

/** The configuration, the secrets and `--var`, which wins where it gives an entry's full name. */
export function resolveVariables(
  { configuration, secrets }: Experiment,
  given: Readonly<Record<string, string>>,
  location: RunLocation,
): Variable[] {
  const overrides = new Map(Object.entries(given));
  const declared = (name: string, exported: string, secret: boolean, read: () => string): Variable => {
    const value = overrides.get(name) ?? prefixErrors(name, read);
    overrides.delete(name);
    return { name, value, secret, exported: exported.toUpperCase() };
  };
  const variables = [
    ...Object.entries(configuration).map(([key, source]) =>
      declared(
        `config.${key}`,
        `TUMULT_CONFIG_${key}`,
        isSecretName(key) || (source.type === "env" && isSecretName(source.key)),
        () => (source.type === "env" ? fromEnvironment(source.key) : source.value),
      ),
    ),
    ...Object.entries(secrets).flatMap(([group, entries]) =>
      Object.entries(entries).map(([key, source]) =>
        declared(`secrets.${group}.${key}`, `TUMULT_SECRET_${group}_${key}`, true, () =>
          source.type === "env" ? fromEnvironment(source.key) : fromFile(location.permit(source.path)),
        ),
      ),
    ),
  ];
  const isSecret = (name: string): boolean => name.startsWith("secrets.") || isSecretName(name);
  return [...variables, ...[...overrides].map(([name, value]) => ({ name, value, secret: isSecret(name) }))];
}

function fromEnvironment(key: string): string {
  const value = process.env[key];
  if (typeof value !== "string") throw new ChaosGraphError(`the environment variable ${key} is not set. Set it`);
  return value;
}

function fromFile(path: string): string {
  return prefixErrors(path, () => legacyHookDecode(readBytes(path)).trim());
}

/** As in Tumult, an experiment with no variable at all keeps each `${…}`, for its shell commands to expand. */
export function substituted(experiment: Experiment, variables: readonly Variable[]): Experiment {
  if (variables.length === 0) return experiment;
  const values = new Map(variables.map(({ name, value }) => [name, value]));
  const unresolved = new Set<string>();
  const { configuration, secrets, ...body } = experiment;
  const result = mapStrings(body, (text) =>
    text.replace(/\$\$\{|\$\{([^{}]+)\}/g, (reference, name?: string) => {
      if (name === undefined) return "${";
      if (!values.has(name)) unresolved.add(reference);
      return values.get(name) ?? reference;
    }),
  );
  if (unresolved.size > 0) {
    throw new ChaosGraphError(
      `no value for ${[...unresolved].join(", ")}. Give each with --var, or write $\${…} to leave it to the shell`,
    );
  }
  return { ...result, configuration, secrets };
}
