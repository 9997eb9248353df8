import type { GraphNode } from "../../model/graph.ts";
import type { Session } from "../store.ts";
import { NODE_COLUMNS, type NodeRow, nodeCells, readNode, writeAttrs } from "./attrs.ts";

export async function readNodes(session: Session, ids: readonly string[]): Promise<Map<string, GraphNode>> {
  if (ids.length === 0 || !session.tables.has("graph_nodes")) return new Map();
  const rows = await session.all<NodeRow>(`SELECT ${NODE_COLUMNS} FROM graph_nodes WHERE id = ANY($1::TEXT[])`, ids);
  return new Map(rows.map((row) => [row.id, readNode(row)]));
}

/** Every node but runs and deviations: few, however long the history. */
export async function readSharedNodes(session: Session): Promise<GraphNode[]> {
  if (!session.tables.has("graph_nodes")) return [];
  const rows = await session.all<NodeRow>(
    `SELECT ${NODE_COLUMNS} FROM graph_nodes WHERE kind NOT IN ('journal', 'deviation')`,
  );
  return rows.map(readNode);
}

/** Leaves the nodes that are already there as they are, and returns those. */
export async function addMissingNodes(session: Session, nodes: readonly GraphNode[]): Promise<Map<string, GraphNode>> {
  const known = await readNodes(
    session,
    nodes.map(({ id }) => id),
  );
  await session.append("graph_nodes", nodes.filter(({ id }) => !known.has(id)).map(nodeCells));
  return known;
}

export async function setAttrs(session: Session, { id, attrs }: GraphNode): Promise<void> {
  await session.run("UPDATE graph_nodes SET attrs = $2::TEXT::JSON WHERE id = $1", id, writeAttrs(attrs));
}

/** Removes those of `ids` that are experiments, faults or undeclared services, and that no edge touches any more. */
export async function removeUnusedNodes(session: Session, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  await session.run(
    `DELETE FROM graph_nodes
     WHERE id = ANY($1::TEXT[]) AND kind IN ('experiment', 'fault', 'service')
       AND coalesce(attrs->>'declared', 'false') <> 'true'
       AND NOT EXISTS (SELECT 1 FROM graph_edges WHERE src = id)
       AND NOT EXISTS (SELECT 1 FROM graph_edges WHERE dst = id)`,
    ids,
  );
}
