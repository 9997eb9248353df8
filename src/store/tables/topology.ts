import { indexBy } from "../../base/collections.ts";
import type { Json } from "../../base/json.ts";
import { type GraphNode, idOf, nameOf } from "../../model/graph.ts";
import { DEFAULT_SOURCE, type DeclaredService, type SourceContent, type Topology } from "../../model/topology.ts";
import { nextRevision, readMeta, writeMeta } from "../format/meta.ts";
import type { Session } from "../store.ts";
import { nodeCells, writeAttrs } from "./attrs.ts";
import { readSharedNodes, removeUnusedNodes } from "./nodes.ts";

/** The `run_id` under which Tumult keeps `depends_on` edges. */
const TOPOLOGY = "__topology__";

export type Sources = ReadonlyMap<string, SourceContent>;

/** The topology's sources by name. What Tumult or format 1 declared names no source, and is the default one. */
export async function readSources(session: Session): Promise<Sources> {
  const rows = session.tables.has("chaosgraph_sources")
    ? await session.all<{ name: string; content: string }>("SELECT name, content FROM chaosgraph_sources")
    : [];
  const sources = new Map(rows.map(({ name, content }) => [name, JSON.parse(content) as SourceContent]));
  const written = await readSourcelessServices(session);
  const experiments =
    rows.length > 0
      ? (sources.get(DEFAULT_SOURCE)?.experiments ?? [])
      : JSON.parse((await readMeta(session)).experiments ?? "[]");
  if (written.length > 0 || (rows.length === 0 && experiments.length > 0)) {
    sources.set(DEFAULT_SOURCE, { written, discovered: [], experiments });
  }
  return sources;
}

async function readSourcelessServices(session: Session): Promise<DeclaredService[]> {
  // Tumult leaves credentials in the names of services.
  const nodes = (await declaredNodes(session)).filter(({ id, attrs }) => !attrs.sources && !/:\S*@/.test(nameOf(id)));
  if (nodes.length === 0) return [];
  const edges = await session.all<{ src: string; dst: string }>(
    "SELECT src, dst FROM graph_edges WHERE run_id = $1 AND rel = 'depends_on'",
    TOPOLOGY,
  );
  const ids = new Set(nodes.map(({ id }) => id));
  const needs = indexBy(edges, ({ src, dst }) => (ids.has(dst) ? [src] : []));
  const text = (value: Json | undefined): string | undefined => (typeof value === "string" ? value : undefined);
  return nodes.map(({ id, attrs }) => ({
    name: nameOf(id),
    depends_on: (needs.get(id) ?? []).map(({ dst }) => nameOf(dst)),
    owner: text(attrs.owner),
    tier: text(attrs.tier),
    aliases: Array.isArray(attrs.aliases) ? attrs.aliases.map(String) : [],
  }));
}

async function declaredNodes(session: Session): Promise<GraphNode[]> {
  return (await readSharedNodes(session)).filter(({ kind, attrs }) => kind === "service" && attrs.declared);
}

export function serviceNodes({ services }: Topology): GraphNode[] {
  return services.map(({ name, aliases, depends_on: _, reasons: __, ...details }) => ({
    id: idOf("service", name),
    kind: "service",
    label: name,
    attrs: { declared: true, ...details, aliases: aliases.length > 0 ? aliases : undefined },
  }));
}

/** Replaces the sources, and the topology that is their union. A service that it drops stays only if runs refer to it. */
export async function replaceTopology(session: Session, sources: Sources, topology: Topology): Promise<void> {
  const declared = serviceNodes(topology);
  const ids = new Set(declared.map(({ id }) => id));
  const dropped = (await declaredNodes(session)).map(({ id }) => id).filter((id) => !ids.has(id));

  await session.run("DELETE FROM chaosgraph_sources");
  await session.append(
    "chaosgraph_sources",
    [...sources].map(([name, content]) => [
      name,
      JSON.stringify(content, (key, value) => (key === "place" ? undefined : value)),
    ]),
  );
  await session.run("DELETE FROM graph_edges WHERE run_id = $1", TOPOLOGY);
  await session.run("UPDATE graph_nodes SET attrs = '{}' WHERE id = ANY($1::TEXT[])", dropped);
  await session.run("DELETE FROM graph_nodes WHERE id = ANY($1::TEXT[])", [...ids]);
  await session.append("graph_nodes", declared.map(nodeCells));
  await session.append(
    "graph_edges",
    topology.services.flatMap(({ name, reasons }) =>
      [...reasons].map(([needed, attrs]) => [
        idOf("service", name),
        "depends_on",
        idOf("service", needed),
        TOPOLOGY,
        0n,
        writeAttrs(attrs),
      ]),
    ),
  );
  await removeUnusedNodes(session, dropped);
  await writeMeta(session, "experiments", JSON.stringify(topology.experiments));
  await nextRevision(session);
}
