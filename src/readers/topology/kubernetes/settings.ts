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

function containerSettings(
  { env, envFrom, words }: Container,
  { namespace }: Workload,
  { configMaps }: Cluster,
): Setting[] {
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
  for (const { name, value, configMap, isNamespace } of env) {
    const mapped = configMap && configMaps.get(configMap.name, namespace)?.[configMap.key];
    const known = isNamespace ? (namespace ?? "default") : value === undefined ? mapped : expanded(value);
    if (typeof known === "string") variables.set(name, { value: known, via: `env ${name}` });
    else variables.delete(name);
  }
  return [
    ...[...variables].map(([name, { value, via }]) => ({ via, mentions: mentionsIn(value, name) })),
    { via: "command line", mentions: mentionsIn(expanded(words.join(" "))) },
  ];
}
