import { isObject, type JsonObject } from "../../base/json.ts";
import type { ServiceRef } from "../../model/run.ts";
import { isLoopback, serviceAt, serviceCalled, withPort } from "./address.ts";
import { serviceOfPod, servicesOfSelector } from "./kubernetes.ts";
import { servicesOfSelections } from "./selections.ts";
import { namespaceIn, servicesOfTags, textsOf } from "./values.ts";

const TUMULT_KEYS = ["upstream", "target", "host", "service", "endpoint", "address", "url", "pod"];

/** Where Tumult's plugins and Chaos Toolkit's extensions name what they attack, the most telling first. */
const PLUGIN_KEYS = `service_name services app_name application deployment deployment_name
  container container_name container_id containers pg_host mysql_host redis_host broker_host broker_ip kafka_bootstrap
  target_ip remote_host dns_domain upstream_host proxy_name for_proxy function_name db_instance_identifier db_cluster_identifier
  replication_group_id cluster_ids hostname hosts host_list
  base_url`.split(/\s+/);

const KUBERNETES = /kubernetes|k8s|istio/;
const NO_WORKLOAD = /node|namespace/;
const MACHINES = /^chaosazure\.(?:machine|vmss|aks)\b/;

/** Undefined when the rule does not apply. An empty list when it applies and names nothing, which ends the search. */
type Rule = (input: JsonObject, plugin: string, action: string) => ServiceRef[] | undefined;

const tumultKeys: Rule = (input, plugin) => {
  // Toxiproxy's address is not that of what it stands in front of.
  if (/toxi/.test(plugin) && (input.for_proxy ?? input.proxy_name)) return undefined;
  const key = TUMULT_KEYS.find((name) => typeof input[name] === "string");
  if (key === undefined) return undefined;
  const [value, namespace] = [String(input[key]), namespaceIn(input)];
  if (key === "pod") return serviceOfPod(value, namespace);
  if (/^[\w./-]+=/.test(value)) return servicesOfSelector(value, namespace);
  return withPort(serviceAt(value, key, namespace), key === "host" ? input.port : undefined);
};

const kubernetes: Rule = (input, plugin, action) => {
  const namespace = namespaceIn(input);
  if (KUBERNETES.test(plugin) && NO_WORKLOAD.test(action)) return [];
  const selector = input.label_selector ?? input.label_selectors ?? input.pod_selector ?? input.selector;
  const selected = /node/.test(action)
    ? []
    : servicesOfSelector(isObject(selector) ? selector : textsOf(selector).join(), namespace);
  if (selected.length > 0) return selected;
  if (!KUBERNETES.test(plugin)) return undefined;

  // In these, `name` is that of the fault, or of a rule or a setting.
  const name = /chaosmesh|crd|policy|ingress|secret|config_?map/.test(plugin + action) ? undefined : input.name;
  const [named] = textsOf(input.pod_name ?? input.name_pattern ?? name);
  if (named === undefined) return selector === undefined ? undefined : [];
  const literal = named.replace(/^\^|-?(?:\.[*+]|\[[\w-]+\][*+]?)?\$?$/g, "");
  return /pod/.test(action) ? serviceOfPod(literal, namespace) : serviceCalled(literal, "name", namespace);
};

/** A virtual service is a routing rule. What it delays or aborts is the destination of its routes. */
const routes: Rule = (input) => {
  if (input.virtual_service_name === undefined) return undefined;
  const hosts = [input.routes]
    .flat()
    .map((route) => isObject(route) && isObject(route.destination) && route.destination.host);
  return hosts.flatMap((host) => (typeof host === "string" ? serviceAt(host, "destination", namespaceIn(input)) : []));
};

const cloud: Rule = (input, plugin) => {
  const tagged = servicesOfTags(input.tags ?? input.filters);
  if (tagged.length > 0) return tagged;
  if (MACHINES.test(plugin)) return [];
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

const RULES: readonly Rule[] = [servicesOfSelections, tumultKeys, routes, kubernetes, cloud, pluginKeys];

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
