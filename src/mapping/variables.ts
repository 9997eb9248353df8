import { type JsonObject, mapStrings } from "../base/json.ts";
import type { Corrections, Run } from "../model/run.ts";

export type Variables = Readonly<Record<string, string>>;

const REFERENCE = /\$\$|\$\{([^{}]+)\}|\$(\w+)/g;
const MAX_VALUE_LENGTH = 1000;

/** `--var` wins over the configuration, and for Tumult's `${config.name}` it may be given as `name` alone. */
export function variablesOf(run: Run, corrections: Corrections): Variables | undefined {
  if (!corrections.variables) return run.variables;
  const dotted = Object.entries(corrections.variables).map(([name, value]) => [`config.${name}`, value]);
  return { ...run.variables, ...Object.fromEntries(dotted), ...corrections.variables };
}

/** A variable that is not known stays as it is written, and so names no service. */
export function substitute(text: string, variables: Variables | undefined): string {
  if (!variables) return text;
  return text.replace(REFERENCE, (reference, braced?: string, bare?: string) => {
    // Tumult also hands its configuration to scripts as environment variables.
    const name = (braced ?? bare ?? "").replace(
      /^TUMULT_CONFIG_(.*)/,
      (_, key: string) => `config.${key.toLowerCase()}`,
    );
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    return value !== undefined && value.length <= MAX_VALUE_LENGTH ? value : reference;
  });
}

export function substituteIn(object: JsonObject, variables: Variables | undefined): JsonObject {
  return variables ? mapStrings(object, (text) => substitute(text, variables)) : object;
}
