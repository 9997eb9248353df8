import type { JsonObject } from "../base/json.ts";
import type { GraphEdge } from "./graph.ts";

/** All that a Tumult store holds about one run. Which parts are there depends on the version that wrote it. */
export interface TumultRows {
  readonly id: string;
  readonly title: string;
  readonly status: string;
  readonly started_at_ns: string;
  readonly duration_ms: number;
  readonly hypothesis_before_met?: boolean;
  readonly hypothesis_after_met?: boolean;
  readonly resilience_score?: number;
  readonly mttr_s?: number;
  /** In the order in which they started. */
  readonly activities: readonly ActivityRow[];
  /** Empty for a run stored before Tumult had a graph. */
  readonly edges: readonly GraphEdge[];
  /** The attrs of the run's journal, deviation and fault nodes, by node id. */
  readonly attrs: Readonly<Record<string, JsonObject>>;
}

export interface ActivityRow {
  readonly name: string;
  readonly activity_type: string;
  readonly status: string;
  /** `hypothesis_before`, `method`, `hypothesis_after` or `rollback` */
  readonly phase: string;
  readonly output?: string;
  readonly error?: string;
}
