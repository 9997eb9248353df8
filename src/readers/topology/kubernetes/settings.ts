import type { Cluster } from "./cluster.ts";
import { type Mention, mentionsIn } from "./mentions.ts";
import type { Container, Workload } from "./workloads.ts";

/** The hosts in one variable, command line or mounted file. */
export interface Setting {
  /** Names the setting, and never its value. */
  readonly via: string;
  readonly mentions: readonly Mention[];
  /** Files hold links and samples too, so only the cluster's own names count in them. */
  readonly isFile?: true;
}

/** Variables that repeat each other could grow without end. */
const LONGEST_VALUE = 65_536;

export function settingsWithHosts(workload: Workload, cluster: Cluster): Setting[] {
  const files = workload.mounted.flatMap(({ name, keys }) =>
    Object.entries(cluster.configMaps.get(name, workload.namespace) ?? {})
      .filter(([key]) => keys?.includes(key) ?? true)
      .map(
        ([key, text]): Setting => ({
          via: `ConfigMap ${name}, ${key}`,
          mentions: mentionsIn(text, text.trim().includes("\n") ? "" : key),
          isFile: true,
        }),
      ),
  );
  const containers = [...workload.containers, ...workload.initContainers];
  return [...containers.flatMap((container) => containerSettings(container, workload, cluster)), ...files];
}

/** The name under which a workload reports its traces. Containers after the first are sidecars, with names of their own. */
export function tracedName(workload: Workload, cluster: Cluster): string | undefined {
  const [container] = workload.containers;
  if (!container) return undefined;
  const { variables } = environmentOf(container, workload, cluster);
  const attribute = /(?:^|,)service\.name=([^,]+)/.exec(variables.get("OTEL_RESOURCE_ATTRIBUTES")?.value ?? "")?.[1];
  return variables.get("OTEL_SERVICE_NAME")?.value || attribute;
}

function containerSettings(container: Container, workload: Workload, cluster: Cluster): Setting[] {
  const { variables, expanded } = environmentOf(container, workload, cluster);
  return [
    ...[...variables].map(([name, { value, via }]) => ({ via, mentions: mentionsIn(value, name) })),
    { via: "command line", mentions: mentionsIn(expanded(container.words.join(" "))) },
  ];
}

interface Environment {
  readonly variables: ReadonlyMap<string, { readonly value: string; readonly via: string }>;
  /** Puts the variables' values in place of their names. */
  readonly expanded: (text: string) => string;
}

function environmentOf(
  { env, envFrom }: Container,
  { namespace, podLabels }: Workload,
  { configMaps }: Cluster,
): Environment {
  const variables = new Map<string, { value: string; via: string }>();
  const expanded = (text: string): string => {
    let room = LONGEST_VALUE;
    return text.replace(/\$\((\w+)\)|\$\{(\w+)\}|\$(\w+)/g, (whole, ...names: (string | undefined)[]) => {
      const name = names[0] ?? names[1] ?? names[2] ?? "";
      // A password's text could pass for a host once it stands in another value.
      const value = /pass|pwd|secret|token/i.test(name) ? whole : (variables.get(name)?.value ?? whole);
      room -= value.length;
      return room < 0 ? whole : value;
    });
  };
  for (const { name, prefix } of envFrom) {
    for (const [key, value] of Object.entries(configMaps.get(name, namespace) ?? {})) {
      variables.set(prefix + key, { value, via: `env ${prefix}${key} from ConfigMap ${name}` });
    }
  }
  for (const { name, value, configMap, podField } of env) {
    const mapped = configMap && configMaps.get(configMap.name, namespace)?.[configMap.key];
    const label = /^metadata\.labels\['(.+)'\]$/.exec(podField)?.[1];
    const ofPod = podField === "metadata.namespace" ? (namespace ?? "default") : label && podLabels[label];
    const known = ofPod ?? (value === undefined ? mapped : expanded(value));
    if (typeof known === "string") variables.set(name, { value: known, via: `env ${name}` });
    else variables.delete(name);
  }
  return { variables, expanded };
}
