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
  readonly namespace?: string;
  /** The labels of its pods, as in `app=cart,tier=web`. */
  readonly selector?: string;
  /** Its Kubernetes kind in lower case, such as `deployment`. */
  readonly workload?: string;
  readonly risks?: readonly Risk[];
}

/** The sources that declare a service or a dependency, from the attrs of its node or edge. */
export function declaringSources({ sources }: JsonObject): string[] {
  return Array.isArray(sources) ? sources.map(String) : [DEFAULT_SOURCE];
}

/** A service's risks, from the attrs of its node. */
export function risksIn({ risks }: JsonObject): Risk[] {
  return Array.isArray(risks) ? RISKS.filter((risk) => risks.includes(risk)) : [];
}

/** Which services there are and what each needs, as a team declares it. Names are bare, without `svc:`. */
export interface Topology {
  readonly services: readonly DeclaredService[];
  readonly experiments: readonly DeclaredExperiment[];
}

export interface DeclaredService extends ServiceDetails {
  readonly name: string;
  readonly depends_on: readonly string[];
  /** How runs spell it: `namespace/name`, `host:port`, a name, or a glob. */
  readonly aliases: readonly string[];
}

/** Stored as JSON. */
export interface DeclaredExperiment {
  readonly title: string;
  /** Its other titles, in which `*` stands for any text. */
  readonly aliases: readonly string[];
  /** Its runs stay in the graph, but no longer count toward any state. */
  readonly retired: boolean;
  /** The services watched by those of its checks that name none. */
  readonly watches?: readonly string[];
}
