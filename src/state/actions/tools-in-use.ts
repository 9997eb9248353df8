import { derived } from "../../base/cache.ts";
import { indexBy } from "../../base/collections.ts";
import { compareText } from "../../base/text.ts";
import { nameOf } from "../../model/graph.ts";
import type { Hit, Injection } from "../../model/outline.ts";
import type { InstalledPlugins } from "../../model/plugins.ts";
import { isComposeLink } from "../../model/topology.ts";
import type { Graph } from "../../view/graph.ts";
import { countBefore, type RunRef } from "../../view/series.ts";
import { type ScopedRuns, servicesAimedAt } from "../scope.ts";
import type { DraftTool, Platform } from "./stock-faults.ts";
import { actionOf } from "./untested-actions.ts";

// Which chaos tools a team runs, and what its services run on.

const KUBERNETES_PLUGIN = /^(?:litmus|chaos-mesh|krkn|tumult-kubernetes)$|^chaosk8s\b/;
const DOCKER_PLUGIN = /^(?:tumult-(?:pumba|containers)|pumba|docker)$/;
/** The rules that find a service by its container's own name. */
const BY_CONTAINER = /^(?:docker|pumba|container(?:s|_name|_id)?)$/;

/** The only platform on which a plugin works, if it is tied to one. */
export function platformOfPlugin(plugin: string): Platform | undefined {
  return KUBERNETES_PLUGIN.test(plugin) ? "kubernetes" : DOCKER_PLUGIN.test(plugin) ? "docker" : undefined;
}

export function namesContainer({ via }: Hit): boolean {
  return BY_CONTAINER.test(via);
}

/** Kubernetes if the topology says so; else the platform of the newest run that shows one; else Docker for a Compose service. */
export function platformOf(scoped: ScopedRuns, service: string): Platform {
  const { workload, selector, namespace, compose } = scoped.graph.nodes.get(service)?.attrs ?? {};
  if (workload ?? selector ?? namespace) return "kubernetes";
  const isOfCompose = compose === true || linkedByCompose(scoped.graph).has(service);
  return platformsShown(scoped).get(service) ?? (isOfCompose ? "docker" : "host");
}

/** A topology that an earlier release imported shows Compose only in the reasons for its dependencies. */
const linkedByCompose = derived(
  ({ edges }: Graph): ReadonlySet<string> =>
    new Set(
      edges.flatMap(({ src, rel, dst, attrs }) => (rel === "depends_on" && isComposeLink(attrs.via) ? [src, dst] : [])),
    ),
);

const platformsShown = derived((scoped: ScopedRuns) => {
  const platforms = new Map<string, Platform>();
  for (const injection of scoped.counted.flatMap(({ series }) => series.outline.injections)) {
    for (const hit of injection.hits) {
      const platform = platformShownBy(injection, hit);
      if (platform && !platforms.has(hit.service)) platforms.set(hit.service, platform);
    }
  }
  return platforms;
});

function platformShownBy(injection: Injection, hit: Hit): Platform | undefined {
  if (hit.namespace !== undefined || hit.via === "kubectl") return "kubernetes";
  if (namesContainer(hit) || hit.via === "compose") return "docker";
  const action = actionOf(injection);
  return action ? platformOfPlugin(action.plugin) : undefined;
}

/** The counted runs that meant to hit a service, newest first. */
export function runsAimedAt(scoped: ScopedRuns, service: string): readonly RunRef[] {
  return runsByAim(scoped).get(service) ?? [];
}

const runsByAim = derived((scoped: ScopedRuns) =>
  indexBy(scoped.counted, ({ series }) => servicesAimedAt(series.outline)),
);

/** Most used first. */
export function toolsUsedOn(scoped: ScopedRuns, service: string): string[] {
  return toolsOf(scoped, runsAimedAt(scoped, service));
}

/** Most used first. */
export const toolsUsed = derived((scoped: ScopedRuns): readonly string[] => toolsOf(scoped, scoped.counted));

/** The tools that have hit something in Kubernetes. */
export const toolsInKubernetes = derived((scoped: ScopedRuns): ReadonlySet<string> => {
  const inKubernetes = (injection: Injection): boolean =>
    injection.hits.some((hit) => platformShownBy(injection, hit) === "kubernetes");
  const outlines = scoped.counted.map(({ series }) => series.outline);
  return new Set(outlines.filter(({ injections }) => injections.some(inKubernetes)).map(({ tool }) => tool));
});

/** The workloads that each tool's own installation puts in a cluster. */
const OPERATORS: readonly (readonly [DraftTool, RegExp])[] = [
  ["chaos-mesh", /(?:^|\/)(?:chaos-(?:controller-manager|daemon|dashboard)$|chaos-mesh-)/],
  ["litmus", /(?:^|\/)(?:chaos-operator-ce$|litmus|chaos-litmus-)/],
];

/** The tools that the imported manifests show to be installed. */
export const toolsInCluster = derived((graph: Graph): readonly DraftTool[] => {
  const workloads = graph.ofKind("service").flatMap(({ id, attrs }) => (attrs.workload ? nameOf(id) : []));
  return OPERATORS.flatMap(([tool, pattern]) => (workloads.some((name) => pattern.test(name)) ? tool : []));
});

/**
 * For a service that no tool of the team's runs can reach. Where nothing is installed either, a cluster gets Chaos Mesh,
 * whose drafts cover every category and need no account or further definition.
 */
export function firstTool(graph: Graph, platform: Platform, installed: InstalledPlugins): DraftTool {
  if (platform !== "kubernetes") return "tumult";
  return toolsInCluster(graph)[0] ?? (installed.plugins.length > 0 ? "tumult" : "chaos-mesh");
}

function toolsOf({ bound }: ScopedRuns, runs: readonly RunRef[]): string[] {
  const counts = new Map<string, number>();
  for (const { series } of runs) {
    counts.set(series.outline.tool, (counts.get(series.outline.tool) ?? 0) + countBefore(series, bound));
  }
  return [...counts].sort(([a, many], [b, more]) => more - many || compareText(a, b)).map(([tool]) => tool);
}
