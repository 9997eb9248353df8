import { isObject, type Json, type JsonObject } from "../base/json.ts";
import type { GraphNode } from "../model/graph.ts";
import type { EngineNode } from "./engine/protocol.ts";
import type { Properties } from "./schema.ts";

/** Attrs as the engine is to hold them. */
export function propertiesOf(attrs: JsonObject): Record<string, unknown> {
  const properties: Record<string, unknown> = {};
  for (const key in attrs) {
    const value = propertyOf(key, attrs[key]);
    if (value !== null) properties[key] = value;
  }
  return properties;
}

/** Null for an attr that is left out. We keep nanoseconds as decimal strings, and the engine has 64-bit integers. */
export function propertyOf(key: string, value: Json | undefined): unknown {
  // The engine keeps its own number for a node under `_id`.
  if (value === undefined || key === "_id") return null;
  const isTime = key.endsWith("_at_ns") && typeof value === "string" && /^(\d{1,18}|[0-8]\d{18})$/.test(value);
  return isTime ? BigInt(value) : isObject(value) ? propertiesOf(value as JsonObject) : value;
}

export function nodeOf({ id, kind, label, attrs }: GraphNode, derived: Properties = {}): EngineNode {
  return Object.assign(propertiesOf(attrs), derived, { id, kind, label });
}
