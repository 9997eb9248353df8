import { isObject } from "../base/json.ts";
import type { Provider } from "../model/run.ts";
import { knownSecrets, redactor } from "./redactor.ts";
import { REDACTED, withRemoved } from "./removed.ts";

// Redaction of runs and definitions that are already read. Titles and names make ids, so they are left alone.

const OUTPUT_KEY = /^(?:error|observed|expected|reason|missed|safe_condition)$/;
const INPUT_KEY = /^(?:arguments|path|url|variables)$/;
/** In a command, such a word may be the service that is hit. */
const LIKE_NAME = /^[a-z]+$|^[a-z\d]+(?:[-.][a-z\d]+)+$|^\d{1,5}$/;
const SHORTEST_BEGINNING = 4;

/** The record without these secrets in its commands, arguments and outputs. */
export function withoutSecrets<Kept>(record: Kept, secrets: readonly string[]): Kept {
  if (secrets.length === 0) return record;
  const inOutput = knownSecrets(secrets);
  const inInput = knownSecrets(secrets.filter((secret) => !LIKE_NAME.test(secret)));
  return mapTexts(record, (text, isOutput) => {
    const pattern = isOutput ? inOutput : inInput;
    return pattern ? withoutCutSecret(text.replace(pattern, REDACTED), secrets) : text;
  });
}

/** Where a text was cut short, it may end in the first half of a secret. */
function withoutCutSecret(text: string, secrets: readonly string[]): string {
  if (!text.endsWith("…")) return text;
  for (const secret of secrets) {
    const at = text.lastIndexOf(secret.slice(0, SHORTEST_BEGINNING));
    if (at >= 0 && secret.startsWith(text.slice(at, -1))) return `${text.slice(0, at)}${REDACTED}…`;
  }
  return text;
}

/** The record with each text of its commands, arguments and outputs put through `change`. */
export function mapTexts<Kept>(record: Kept, change: (text: string, isOutput: boolean) => string): Kept {
  function visit(value: unknown, place?: "input" | "output"): unknown {
    if (typeof value === "string") return place ? change(value, place === "output") : value;
    if (Array.isArray(value)) return value.map((item) => visit(item, place));
    if (!isObject(value)) return value;
    return mapValues(value, (item, key) =>
      visit(item, place ?? (OUTPUT_KEY.test(key) ? "output" : INPUT_KEY.test(key) ? "input" : undefined)),
    );
  }
  return visit(record) as Kept;
}

/** A stored record by today's rules, and the secrets that it still held. */
export function redactAgain<Kept>(record: Kept): [Kept, string[]] {
  const [redacted, secrets] = withRemoved(() => redactField(record, "") as Kept);
  return [withoutSecrets(redacted, secrets), secrets];
}

function redactField(value: unknown, key: string): unknown {
  if (typeof value === "string") return OUTPUT_KEY.test(key) ? redactor.command(value) : value;
  if (Array.isArray(value)) return value.map((item) => redactField(item, key));
  if (!isObject(value)) return value;
  if (key === "provider") return redactProvider(value as unknown as Provider);
  return mapValues(value, key === "variables" ? (item) => redactor.input(String(item)) : redactField);
}

function redactProvider(provider: Provider): Provider {
  if (provider.type === "process") return { ...provider, ...redactor.process(provider) };
  const call = provider.type === "http" ? { ...provider, url: redactor.input(provider.url) } : provider;
  return call.arguments ? { ...call, arguments: redactor.object(call.arguments) } : call;
}

function mapValues(object: object, change: (value: unknown, key: string) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}
