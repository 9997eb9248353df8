import type { Json } from "../../base/json.ts";
import type { Properties } from "../schema.ts";
import type { Type } from "../types.ts";

export type EngineNode = Properties & { readonly id: string; readonly kind: string };

export interface EngineEdge {
  readonly src: string;
  readonly rel: string;
  readonly dst: string;
  readonly properties: Properties;
  /** Names an edge that a later batch may change or remove. */
  readonly key?: string;
}

/** Like journals of one experiment, each with its `yielded` edge. What they share is sent and converted only once. */
export interface JournalTable {
  readonly experiment: string;
  readonly environment: string | undefined;
  readonly shared: Properties;
  /** These and the keys of `shared` are plain words. */
  readonly columns: readonly string[];
  /** The run's id, its start, and then a value or null for each column. */
  readonly rows: readonly (readonly unknown[])[];
}

/** A change to what the engine holds. An edge comes with or after its ends, and a known node or key is replaced. */
export interface Batch {
  readonly removed?: { readonly nodes: readonly string[]; readonly edges: readonly string[] };
  readonly nodes?: readonly EngineNode[];
  readonly journals?: readonly JournalTable[];
  readonly edges?: readonly EngineEdge[];
}

export interface EngineQuery {
  readonly code: string;
  readonly types: readonly Type[];
  readonly mostRows: number;
  readonly mostBytes: number;
}

export interface Rows {
  readonly rows: Json[][];
  /** What left some out, if anything did. */
  readonly cutBy?: "rows" | "bytes";
}

/** The child answers each request once, and is sent the next only then. */
export type Request =
  { readonly kind: "begin" } | ({ readonly kind: "apply" } & Batch) | ({ readonly kind: "ask" } & EngineQuery);

export type EngineReply = Rows | { readonly failure: "unavailable" | "refused" | "memory"; readonly message: string };
