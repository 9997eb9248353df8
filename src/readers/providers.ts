import { compact } from "../base/collections.ts";
import { canonicalJson, isObject, type Json, type JsonObject } from "../base/json.ts";
import type { Invocation, Provider } from "../model/run.ts";
import type { Field } from "../parse/field.ts";
import { isSecretName } from "../redact/patterns.ts";
import type { Redactor } from "../redact/redactor.ts";

/** Reads the providers of one experiment. Tumult took their shapes from Chaos Toolkit, so one reader serves both. */
export class Providers {
  readonly #redactor: Redactor;
  /** For each redacted provider, the originals that gave it. */
  readonly #originals = new Map<string, string[]>();

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  /** Undefined for a type of provider that we do not know; its step then counts by name. */
  read(provider: Field): Provider | undefined {
    const invocation = this.#call(provider);
    if (!invocation) return undefined;
    const host = hostHeaderOf(provider);
    const call = host === undefined ? invocation : { ...invocation, host: this.#redactor.argument(host) };
    const { timeout: _timeout, timeout_s: _timeoutS, ...original } = provider.object();
    const [key, identity] = [canonicalJson(call), canonicalJson(original)];
    const originals = this.#originals.get(key) ?? [];
    if (!originals.includes(identity)) this.#originals.set(key, [...originals, identity]);
    const variant = originals.includes(identity) ? originals.indexOf(identity) : originals.length;
    return variant === 0 ? call : { ...call, variant };
  }

  /** Of the configuration's literals, those that a provider read so far, or `also`, refers to. */
  variables(literals: ReadonlyMap<string, string>, also = ""): Record<string, string> | undefined {
    const text = [...this.#originals.keys(), also].join();
    const used = new Set(Array.from(text.matchAll(/\$\{?([\w.-]+)/g), ([, name = ""]) => name));
    const kept = [...literals].filter(([name]) => {
      const inEnvironment = `TUMULT_${name.toUpperCase().replace(".", "_")}`;
      return !isSecretName(name) && (used.has(name) || used.has(inEnvironment) || text.includes(`$${name}`));
    });
    return kept.length > 0
      ? Object.fromEntries(kept.map(([name, value]) => [name, this.#redactor.input(value)]))
      : undefined;
  }

  #call(provider: Field): Invocation | undefined {
    const name = (key: string): string => this.#redactor.text(provider.get(key).name());
    const input = provider.get("arguments");
    const object = (): JsonObject => this.#redactor.object(input.optional?.object() ?? {});
    switch (provider.get("type").value) {
      case "python":
        return { type: "plugin", plugin: name("module"), function: name("func"), arguments: object() };
      case "native":
      case "script": {
        const called = name(provider.has("action") ? "action" : "function");
        return { type: "plugin", plugin: name("plugin"), function: called, arguments: object() };
      }
      case "process":
        return this.#process(provider.get("path").text(), input.value);
      case "http": {
        return compact({
          type: "http",
          method: provider.get("method").optional?.name().toUpperCase() ?? "GET",
          url: this.#redactor.input(provider.get("url").text()),
          arguments: isObject(input.value) ? object() : undefined,
        });
      }
      default:
        return undefined;
    }
  }

  #process(program: string, input: Json | undefined): Invocation {
    if (typeof input === "string")
      return { type: "process", ...this.#redactor.process({ path: program, arguments: [input], shell: true }) };
    const isMap = typeof input === "object" && !Array.isArray(input);
    const items: readonly unknown[] = isMap ? Object.entries(input ?? {}).flat() : [input].flat();
    const words = items
      .filter((item) => item !== undefined && item !== null && !(isMap && item === ""))
      .map((item) => (typeof item === "object" ? JSON.stringify(item) : String(item)));
    return { type: "process", ...this.#redactor.process({ path: program, arguments: words.slice(0, 1000) }) };
  }
}

/** Behind an ingress, this header is all that names the service. It holds no secret. */
function hostHeaderOf(provider: Field): string | undefined {
  const { headers, arguments: input, type } = provider.object();
  if (type === "process") return /(?:-H|--header)[ =,"'\\]*Host: ?([\w.${}-]+)/i.exec(JSON.stringify(input ?? ""))?.[1];
  const host = isObject(headers) ? Object.entries(headers).find(([name]) => /^host$/i.test(name))?.[1] : undefined;
  return typeof host === "string" ? host : undefined;
}
