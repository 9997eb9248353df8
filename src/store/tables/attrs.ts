import { isObject, type JsonObject } from "../../base/json.ts";
import type { GraphNode } from "../../model/graph.ts";
import type { SqlValue } from "../store.ts";

// Tumult stores times as bare JSON integers, which a JavaScript number would round. Here they are decimal strings.
// Neither pattern can match inside a string value, where every quote is escaped.
// lossless-json does the same, but reads attrs three times as slowly, and throws on a key that another tool repeated.

export function writeAttrs(attrs: JsonObject): string {
  return JSON.stringify(attrs).replace(/(_at_ns":)"(\d+)"/g, "$1$2");
}

export function readAttrs(text: string | null): JsonObject {
  const value: unknown = JSON.parse(text?.replace(/(_at_ns":\s*)(\d+)(?=\s*[,}])/g, '$1"$2"') ?? "{}");
  return isObject(value) ? (value as JsonObject) : {};
}

export const NODE_COLUMNS = "id, kind, label, attrs::TEXT AS attrs";

export interface NodeRow {
  readonly id: string;
  readonly kind: string;
  readonly label: string;
  readonly attrs: string | null;
}

export function readNode(row: NodeRow): GraphNode {
  return { ...row, attrs: readAttrs(row.attrs) };
}

export function nodeCells({ id, kind, label, attrs }: GraphNode): SqlValue[] {
  return [id, kind, label, writeAttrs(attrs)];
}
