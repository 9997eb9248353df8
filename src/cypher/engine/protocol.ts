import type { Json } from "../../base/json.ts";
import type { Properties } from "../schema.ts";
import type { Type } from "../types.ts";

/** A part of a snapshot. An edge comes with or after its ends. */
export interface Batch {
  readonly nodes: readonly (Properties & { readonly id: string; readonly kind: string })[];
  readonly edges: readonly {
    readonly src: string;
    readonly rel: string;
    readonly dst: string;
    readonly properties: Properties;
  }[];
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
  | { readonly kind: "begin" }
  | ({ readonly kind: "add" } & Batch)
  | { readonly kind: "seal" }
  | ({ readonly kind: "ask" } & EngineQuery);

export type EngineReply = Rows | { readonly failure: "unavailable" | "refused" | "memory"; readonly message: string };
