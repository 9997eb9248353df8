import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { compareText } from "../../base/text.ts";
import type { ServiceRef } from "../../model/run.ts";
import { isLoopback, serviceAt, serviceCalled, withPort } from "./address.ts";
import { serviceOfPod, servicesOfSelector } from "./kubernetes.ts";

const TUMULT_KEYS = ["upstream", "target", "host", "service", "endpoint", "address", "url", "pod"];

/** Where Tumult's plugins and Chaos Toolkit's extensions name what they attack, the most telling first. */
const PLUGIN_KEYS = `service_name services app_name application deployment deployment_name virtual_service_name
  container container_name container_id containers pg_host mysql_host redis_host broker_host broker_ip kafka_bootstrap
  target_ip remote_host dns_domain upstream_host proxy_name function_name db_instance_identifier db_cluster_identifier
  replication_group_id cluster_ids asg_names instance_name instance instance_id instance_ids hostname hosts host_list
  base_url`.split(/\s+/);

const KUBERNETES = /kubernetes|k8s|istio/;
const NAMING_TAGS = ["service", "app", "application", "name"];

/** Undefined when the rule does not apply. An empty list when it applies and names nothing, which ends the search. */
type Rule = (input: JsonObject, plugin: string, action: string) => ServiceRef[] | undefined;

function textsOf(value: Json | undefined): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

function namespaceIn(input: JsonObject): string | undefined {
  return textsOf(input.namespace ?? input.ns)[0];
}

const tumultKeys: Rule = (input) => {
  const key = TUMULT_KEYS.find((name) => typeof input[name] === "string");
  if (key === undefined) return undefined;
  const [value, namespace] = [String(input[key]), namespaceIn(input)];
  if (key === "pod") return serviceOfPod(value, namespace);
  if (/^[\w./-]+=/.test(value)) return servicesOfSelector(value, namespace);
  return withPort(serviceAt(value, key, namespace), key === "host" ? input.port : undefined);
};

const kubernetes: Rule = (input, plugin, action) => {
  const namespace = namespaceIn(input);
  const aboutNodes = /node/.test(action);
  const selector = input.label_selector ?? input.label_selectors ?? input.pod_selector ?? input.selector;
  const selected = aboutNodes
    ? []
    : servicesOfSelector(isObject(selector) ? selector : textsOf(selector).join(), namespace);
  if (selected.length > 0) return selected;
  if (!KUBERNETES.test(plugin)) return undefined;

  // In these, `name` is that of the fault or the policy.
  const name = /chaosmesh|crd|policy/.test(plugin + action) ? undefined : input.name;
  const [named] = textsOf(input.pod_name ?? input.name_pattern ?? name);
  if (named === undefined) return selector === undefined ? undefined : [];
  if (aboutNodes) return serviceCalled(named, "node");
  const literal = named.replace(/^\^|-?(?:\.[*+]|\[[\w-]+\][*+]?)?\$?$/g, "");
  return /pod/.test(action) ? serviceOfPod(literal, namespace) : serviceCalled(literal, "name", namespace);
};

/** Tags as a map, as AWS's `{Key, Value}` or as its filters' `{Name: "tag:…", Values}`. */
function tagsOf(value: Json | undefined): [string, string[]][] {
  if (isObject(value)) return Object.entries(value as JsonObject).map(([key, item]) => [key, textsOf(item)]);
  return [value].flat().flatMap((tag): [string, string[]][] => {
    if (!isObject(tag)) return [];
    const { Key, Name, Value, Values } = tag as JsonObject;
    const key = textsOf(Key)[0] ?? /^tag:(.*)/.exec(textsOf(Name)[0] ?? "")?.[1];
    return key === undefined ? [] : [[key, textsOf(Values ?? Value)]];
  });
}

export function servicesOfTags(tags: Json | undefined): ServiceRef[] {
  const values = new Map(tagsOf(tags).map(([key, items]) => [key.toLowerCase(), items]));
  const names = NAMING_TAGS.map((tag) => values.get(tag)).find(Boolean) ?? [];
  return names.flatMap((name) => serviceAt(name, "tag"));
}

const cloud: Rule = (input) => {
  const tagged = servicesOfTags(input.tags ?? input.filters);
  if (tagged.length > 0) return tagged;
  // Azure's resource queries: `where resourceGroup=='shop' and name=='cart'`.
  const names = [...(textsOf(input.filter)[0] ?? "").matchAll(/(?<![\w.])name ?=[=~] ?["']([^"']*)["']/g)];
  return names.length > 0 ? names.flatMap(([, name]) => serviceCalled(name, "filter")) : undefined;
};

const pluginKeys: Rule = (input, plugin) => {
  const keys = /^tumult-(?:process|windows)$/.test(plugin) ? ["name", "image", "remote_host"] : PLUGIN_KEYS;
  const key = keys.find((name) => textsOf(input[name]).length > 0);
  if (key === undefined) return undefined;
  const names = textsOf(input[key]).flatMap((value) => (value.includes("://") ? [value] : value.split(",")));
  const services = names.flatMap((name) =>
    serviceCalled(name.trim().replace(/^arn:.*[:/]|\.exe$/g, ""), key, namespaceIn(input)),
  );
  return withPort(services, key.endsWith("_host") ? input[key.replace(/host$/, "port")] : undefined);
};

/** What our readers make of the targets of Litmus, Chaos Mesh, FIS and Krkn. In each, the most telling part decides. */
const selections: Rule = (input) => {
  if (!Array.isArray(input.selections)) return undefined;
  return (input.selections.filter(isObject) as JsonObject[]).flatMap((selection) => {
    const namespace = namespaceIn(selection);
    const ways = [
      servicesOfSelector(textsOf(selection.labels).join(), namespace),
      textsOf(selection.names).flatMap((name) => serviceCalled(name, "name", namespace)),
      servicesOfTags(selection.tags),
      textsOf(selection.pods).flatMap((pod) => serviceOfPod(pod, namespace)),
    ];
    return (ways.find((services) => services.length > 0) ?? []).sort((a, b) => compareText(a.name, b.name));
  });
};

const RULES: readonly Rule[] = [selections, tumultKeys, kubernetes, cloud, pluginKeys];

/** The services that a plugin's arguments name. A loopback host stands only if no later rule knows better. */
export function servicesOfArguments(plugin: string, action: string, input: JsonObject): ServiceRef[] {
  let loopback: ServiceRef[] | undefined;
  for (const rule of RULES) {
    const services = rule(input, plugin, action);
    if (services === undefined) continue;
    if (services.length === 0) break;
    if (!services.every(isLoopback)) return services;
    loopback ??= services;
  }
  return loopback ?? [];
}
