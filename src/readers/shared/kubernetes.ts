import { isObject } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import type { Field } from "../../parse/field.ts";
import { redactor } from "../../redact/redactor.ts";
import type { Reader } from "../reader.ts";

/** What a fault was aimed at, as a tool describes it. The mapping picks the service from the most telling part. */
export type Selection = {
  readonly namespace?: string;
  /** A label selector, as text. */
  readonly labels?: string;
  readonly tags?: Readonly<Record<string, string>>;
  readonly names?: readonly string[];
  readonly pods?: readonly string[];
};

export function isOfGroup(document: Field, group: string): boolean {
  return document.has("apiVersion") && document.get("apiVersion").plain.startsWith(`${group}/`);
}

export function namespaceOf(object: Field): string {
  return optionalName(object.get("metadata").get("namespace")) ?? "default";
}

/** `PodChaos shop/kill-cart`, for messages. */
export function describeObject(object: Field): string {
  const metadata = object.get("metadata");
  const name = optionalName(metadata.get("name")) ?? optionalName(metadata.get("generateName")) ?? "";
  return shorten(`${optionalName(object.get("kind")) ?? "object"} ${namespaceOf(object)}/${name}`, 200);
}

/** A name that may be missing or empty. */
export function optionalName(field: Field): string | undefined {
  const text = field.optional?.name();
  return text ? redactor.text(text) : undefined;
}

/** A label selector, given as text or as a map. */
export function labelsOf(selector: Field): string | undefined {
  if (!isObject(selector.value)) return optionalName(selector);
  const labels = selector.entries().map(([key, value]) => `${key}=${value.optional?.text() ?? ""}`);
  return redactor.text(labels.sort().join()) || undefined;
}

/** The stem from which an object's name was generated, if it was. */
export function generatedFrom(object: Field): string | undefined {
  return optionalName(object.get("metadata").get("generateName"))?.replace(/-$/, "");
}

// Kubernetes draws its suffixes from an alphabet without vowels.
const SUFFIX = "-(?!https|httpd|smtps|pgsql|mssql|rdbms)[bcdfghjklmnpqrstvwxz24-9]{5}";

/** `drill-x2f7k` gives `drill`. It takes exactly `count` suffixes or none, as `loss-25pct` looks generated too. */
export function withoutSuffix(name: string | undefined, count = 1): string | undefined {
  return name?.replace(new RegExp(`(?:${SUFFIX}){${count}}$`), "") || name;
}

/** What kubectl prints when there is nothing to export, which is no fault in a job run from cron. */
export const emptyKubernetesList: Reader = {
  signature: /^items: \[\]$/m,
  recognises: (document) =>
    isKubernetesObject(document) &&
    document.get("kind").plain.endsWith("List") &&
    JSON.stringify(document.get("items").value) === "[]",
  read: (_document, reading) => void reading.skipped.push("the list is empty: kubectl found no such objects"),
};

/** What `kubectl get` brought along with the objects that we read. */
export function isKubernetesObject(document: Field): boolean {
  return document.has("apiVersion") && document.has("kind");
}
