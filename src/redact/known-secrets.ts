import { isObject } from "../base/json.ts";
import { isSecretName } from "./patterns.ts";

const NAMING_KEY = /(?:^|_)(?:service|host|upstream|target|system|container|name|namespace|ns|app|pod)$/;
const ACCOUNT_KEY = /(?:^|_)(?:user|username|login|database|dbname|role|region)$/i;
const PLAIN_WORD = /^[a-z][a-z-]{0,30}$/;
const URL_PASSWORD = /:\/\/[^\s/:@]{0,256}:([^\s/@]{1,256})@/g;

/**
 * The secret values that an experiment spells out, so that they can be scrubbed from its title, outputs and tracebacks
 * as well. A plain word that the experiment also uses as the name of something is no secret there.
 */
export function secretsIn(experiment: unknown): string[] {
  const secrets = new Set<string>();
  const names = new Set<string>();

  function visit(value: unknown, key: string, isSecret: boolean): void {
    if (Array.isArray(value)) {
      // A provider's `secrets` list only names the groups that it may use.
      if (key !== "secrets") for (const item of value) visit(item, key, isSecret);
    } else if (isObject(value)) {
      if (value.type === "env" || value.type === "vault" || value.type === "file") visit(value.default, key, isSecret);
      else if (value.type === "inline") visit(value.value, key, isSecret);
      else {
        const isProbe = isObject(value.provider);
        for (const [name, item] of Object.entries(value))
          visit(item, name, (isSecret && !isProbe) || isSecretName(name));
      }
    } else if (typeof value === "string" || typeof value === "number") {
      const text = String(value);
      if (isSecret) secrets.add(text).add(text.replace(/^(?:Bearer|Basic|Token) +/i, ""));
      if (PLAIN_WORD.test(text) && (isSecret ? ACCOUNT_KEY : NAMING_KEY).test(key)) names.add(text);
      for (const [, password = ""] of text.matchAll(URL_PASSWORD))
        if (!PLAIN_WORD.test(password)) secrets.add(password);
    }
  }

  visit(experiment, "", false);
  return [...secrets].filter((secret) => !names.has(secret) && !/^\$\{[^}]*\}$/.test(secret));
}
