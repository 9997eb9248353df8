import type { ServiceRef } from "../../model/run.ts";
import { LESSER_NAME_LABELS, NAME_LABELS } from "../../model/topology.ts";
import { serviceCalled } from "./address.ts";

const SELECTOR_LABELS = [...NAME_LABELS, "com.docker.compose.service", ...LESSER_NAME_LABELS];

export type Selector = string | Readonly<Record<string, unknown>>;

/** The services that a label selector names: `app=db,tier=data`, `app in (a, b)`, or a map of labels. */
export function servicesOfSelector(selector: Selector, namespace?: string): ServiceRef[] {
  const labels = new Map(typeof selector === "string" ? requirementsOf(selector) : Object.entries(selector));
  const value = SELECTOR_LABELS.map((label) => labels.get(label)).find((named) => typeof named === "string");
  return (value?.split(",") ?? []).flatMap((name) => serviceCalled(name.trim(), "label_selector", namespace));
}

function requirementsOf(selector: string): [string, unknown][] {
  const requirements = selector.matchAll(/(?:^|,) *([\w./-]+)(?: *==? *([^,]*)| +in *\(([^()]*)\))/g);
  return Array.from(requirements, ([, label = "", value, values]) => [label, value ?? values]);
}

// Kubernetes draws its suffixes from an alphabet without vowels, which is how they are told from words.
const RANDOM = "[bcdfghjklmnpqrstvwxz24-9]";
const GENERATED = new RegExp(
  `-(?:(?:${RANDOM}{6,10}|\\d{8,10})-[a-z\\d]{5}|(?!https|httpd|smtps|pgsql|mssql|rdbms)${RANDOM}{5}|\\d{1,3})$`,
);

/** A pod's workload: `cart-77c77f678f-sjpnv` gives `cart`, and `db-0` gives `db`. */
export function workloadOfPod(pod: string): string {
  return pod.replace(GENERATED, "");
}

export function serviceOfPod(pod: string, namespace?: string): ServiceRef[] {
  return serviceCalled(workloadOfPod(pod), "pod", namespace);
}
