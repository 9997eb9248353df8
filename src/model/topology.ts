import type { JsonObject } from "../base/json.ts";

/** The source of an import that names none, and of a topology that was stored without sources. */
export const DEFAULT_SOURCE = "default";

/** Weaknesses that manifests show. Each is a reason to test, and never a verdict. */
export const RISKS = ["single_replica", "no_readiness_probe", "no_disruption_budget", "no_limits"] as const;

export type Risk = (typeof RISKS)[number];

/** What a topology may know of a service. Each is an attr of the service's node. */
export interface ServiceDetails {
  readonly tier?: string;
  readonly owner?: string;
  /** A URL that answers while it is well. */
  readonly health?: string;
  /** A URL that does its real work, and so fails when something that it needs does. */
  readonly check?: string;
  /** For a measurement: a request that takes longer is bad. */
  readonly slow_ms?: number;
  /** For a measurement: by how many points its share of bad requests may rise. */
  readonly tolerated_percent?: number;
  readonly namespace?: string;
  /** The labels of its pods, as in `app=cart,tier=web`. */
  readonly selector?: string;
  /** Its Kubernetes kind in lower case, such as `deployment`. */
  readonly workload?: string;
  readonly risks?: readonly Risk[];
  /** A Compose file defines it, so it runs in a container. */
  readonly compose?: true;
}

/** The sources that declare a service or a dependency, from the attrs of its node or edge. */
export function declaringSources({ sources }: JsonObject): string[] {
  return Array.isArray(sources) ? sources.map(String) : [DEFAULT_SOURCE];
}

/**
 * When a later import added a service or a dependency, as an ISO time, from the attrs of its node or edge.
 * Undefined for what counts as always there: what a source's first import brought, and an older store's topology.
 */
export function addedAt({ added_at }: JsonObject): string | undefined {
  return typeof added_at === "string" ? added_at : undefined;
}

/** The `addedAt` of those that have one: a service by its name, and a dependency by its `dependencyKey`. */
export type AddedTimes = ReadonlyMap<string, string>;

export function dependencyKey(from: string, to: string): string {
  return `${from}\0${to}`;
}

/** A service's risks, from the attrs of its node. */
export function risksIn({ risks }: JsonObject): Risk[] {
  return Array.isArray(risks) ? RISKS.filter((risk) => risks.includes(risk)) : [];
}

/** Which services there are and what each needs: the union of the sources. Names are bare, without `svc:`. */
export interface Topology {
  readonly services: readonly MergedService[];
  readonly experiments: readonly DeclaredExperiment[];
}

export interface MergedService extends DeclaredService {
  readonly sources: readonly string[];
  /** For each of `depends_on`, who says so and why. */
  readonly reasons: ReadonlyMap<string, { readonly sources: readonly string[]; readonly via: string }>;
}

/** What the files of one import said. Stored as JSON, under the source's name. */
export interface SourceContent {
  readonly written: readonly Located<DeclaredService>[];
  readonly discovered: readonly Located<DiscoveredService>[];
  readonly experiments: readonly Located<DeclaredExperiment>[];
}

/** `where` names the file and the line, for messages. It is not stored. */
export type Located<Entry> = Entry & { readonly where?: string };

/** A service as a person wrote it. */
export interface DeclaredService extends ServiceDetails {
  readonly name: string;
  readonly depends_on: readonly string[];
  /** How runs spell it: `namespace/name`, `host:port`, a name, or a glob. */
  readonly aliases: readonly string[];
}

export interface ServiceKey {
  readonly name: string;
  readonly namespace?: string;
}

export function keyText({ name, namespace }: ServiceKey): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

/** A service from a file that was written for other ends. It may be repeated, and need what nothing defines. */
export interface DiscoveredService extends ServiceDetails {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly needs: readonly Need[];
  /** It was only seen in traffic, where its name may be another service's alias. */
  readonly observed?: true;
}

export interface Need extends ServiceKey {
  /** Why it is believed, as in `env CART_ADDR` or `1,204 calls`. */
  readonly via: string;
}

/** Stored as JSON. */
export interface DeclaredExperiment {
  readonly title: string;
  /** Its other titles, in which `*` stands for any text. */
  readonly aliases: readonly string[];
  /** Its runs stay in the graph, but count toward no state: ever, or from the start of a day such as `2026-03-01`. */
  readonly retired: boolean | string;
  /** The services watched by those of its checks that name none. */
  readonly watches?: readonly string[];
}

/** Names the Knative service of a pod, whose `app` label names only its revision. */
export const KNATIVE_LABEL = "serving.knative.dev/service";

/**
 * The Kubernetes labels that name a workload, the most telling first. Others, such as `tier`, select without naming.
 * Discovery makes aliases of their values, so that a run's selector lands on the discovered service.
 */
export const NAME_LABELS = [
  KNATIVE_LABEL,
  "app.kubernetes.io/name",
  "app",
  "k8s-app",
  "service",
  "run",
  "name",
  "application",
  "io.kompose.service",
];
/** These name a service only where none of the others does. */
export const LESSER_NAME_LABELS = ["app.kubernetes.io/instance", "app.kubernetes.io/component", "component"];

/** The Service behind `db.shop.svc` or `db-0.db.shop.svc.cluster.local`, whatever the cluster's domain. */
export function clusterService(host: string): Required<ServiceKey> | undefined {
  const [, name, namespace] = /^(?:[^.]+\.)?([^.]+)\.([^.]+)\.svc(?:\.|$)/.exec(host) ?? [];
  return name && namespace ? { name, namespace } : undefined;
}

/** The keys by which a Compose service names another that it needs. */
export const COMPOSE_LINKS = ["depends_on", "links", "volumes_from", "network_mode", "net", "ipc", "pid"];

/** The `via` of a dependency that such a key declares. Stores hold it, so its spelling is fixed. */
export function composeReason(key: string): string {
  return `Compose ${key}`;
}

/** `via` lists the reason of each source that declares the dependency. */
export function isComposeLink(via: unknown): boolean {
  return String(via)
    .split("; ")
    .some((reason) => COMPOSE_LINKS.some((key) => reason === composeReason(key)));
}
