import { isObject, type JsonObject } from "../base/json.ts";
import type { GraphNode } from "../model/graph.ts";
import type { Batch } from "./engine/protocol.ts";
import type { Properties } from "./schema.ts";

/** Attrs as the engine is to hold them. We keep nanoseconds as decimal strings, and it has 64-bit integers. */
export function propertiesOf(attrs: JsonObject): Record<string, unknown> {
  const properties: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(attrs)) {
    // The engine keeps its own number for a node under `_id`.
    if (value === undefined || value === null || key === "_id") continue;
    const isTime = key.endsWith("_at_ns") && typeof value === "string" && /^(\d{1,18}|[0-8]\d{18})$/.test(value);
    properties[key] = isTime ? BigInt(value) : isObject(value) ? propertiesOf(value as JsonObject) : value;
  }
  return properties;
}

export function nodeOf({ id, kind, label, attrs }: GraphNode, derived: Properties = {}): Batch["nodes"][number] {
  return Object.assign(propertiesOf(attrs), derived, { id, kind, label });
}
