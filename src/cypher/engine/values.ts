import type { GrafeoDB } from "@grafeo-db/js";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { compareText } from "../../base/text.ts";
import { itemOf, type Type } from "../types.ts";

const MIXED: Type = { is: "mixed" };

/** One of the engine's values as plain JSON. Only its type tells whether an integer is a node. */
export function toJson(value: unknown, type: Type, db: GrafeoDB): Json {
  if (value === null || value === undefined) return null;
  if (type.is === "node") return node(value, db);
  if (type.is === "relationship") return relationship(value, db);
  if (type.is === "path") {
    const { nodes, edges } = value as Record<"nodes" | "edges", unknown[]>;
    return { nodes: nodes.map((one) => node(one, db)), edges: edges.map((one) => relationship(one, db)) };
  }
  if (Array.isArray(value)) return value.map((item) => toJson(item, itemOf(type), db));
  if (value instanceof Date) return value.toISOString();
  if (isObject(value)) return fields(value, type, db);
  // JSON has no infinity, and its readers round integers past 2^53.
  const exact = typeof value === "number" ? Number.isFinite(value) : typeof value !== "bigint";
  return exact ? (value as Json) : String(value);
}

function fields(map: object, type: Type, db: GrafeoDB): JsonObject {
  const entries = Object.entries(map).sort(([a], [b]) => compareText(a, b));
  const typeOf = (key: string): Type => (type.is === "map" && type.fields.get(key)) || MIXED;
  return Object.fromEntries(entries.map(([key, value]) => [key, toJson(value, typeOf(key), db)]));
}

function node(value: unknown, db: GrafeoDB): JsonObject {
  const { id, kind, label, ...attrs } = fields(found(db.getNode(numberOf(value))).properties(), MIXED, db);
  return { id, kind, label, ...attrs };
}

function relationship(value: unknown, db: GrafeoDB): JsonObject {
  const edge = found(db.getEdge(numberOf(value)));
  const idOf = (end: number): string => String(found(db.getNode(end)).get("id"));
  const triple = { src: idOf(edge.sourceId), rel: edge.edgeType, dst: idOf(edge.targetId) };
  return { ...triple, ...fields(edge.properties(), MIXED, db), ...triple };
}

function numberOf(entity: unknown): number {
  const number = isObject(entity) ? entity._id : entity;
  return found(typeof number === "number" ? number : null);
}

function found<T>(entity: T | null): T {
  if (entity === null) throw new Error("it lost track of a node or a relationship");
  return entity;
}
