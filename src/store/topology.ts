import { type GraphNode, idOf } from "../model/graph.ts";
import type { Topology } from "../model/topology.ts";
import { nodeCells } from "./attrs.ts";
import { nextRevision, writeMeta } from "./format/meta.ts";
import { readSharedNodes, removeUnusedNodes } from "./nodes.ts";
import type { Session } from "./store.ts";

/** The `run_id` under which Tumult keeps `depends_on` edges. */
const TOPOLOGY = "__topology__";

/** Replaces the declared topology whole. A service that it drops stays only if runs refer to it. */
export async function replaceTopology(session: Session, { services, experiments }: Topology): Promise<void> {
  const declared: GraphNode[] = services.map(({ name, owner, tier, aliases }) => ({
    id: idOf("service", name),
    kind: "service",
    label: name,
    attrs: { declared: true, owner, tier, aliases: aliases.length > 0 ? aliases : undefined },
  }));
  const ids = new Set(declared.map(({ id }) => id));
  const dropped = (await readSharedNodes(session))
    .filter(({ id, kind, attrs }) => kind === "service" && attrs.declared && !ids.has(id))
    .map(({ id }) => id);

  await session.run("DELETE FROM graph_edges WHERE run_id = $1", TOPOLOGY);
  await session.run("UPDATE graph_nodes SET attrs = '{}' WHERE id = ANY($1::TEXT[])", dropped);
  await session.run("DELETE FROM graph_nodes WHERE id = ANY($1::TEXT[])", [...ids]);
  await session.append("graph_nodes", declared.map(nodeCells));
  await session.append(
    "graph_edges",
    services.flatMap(({ name, depends_on }) =>
      depends_on.map((needed) => [idOf("service", name), "depends_on", idOf("service", needed), TOPOLOGY, 0n, "{}"]),
    ),
  );
  await removeUnusedNodes(session, dropped);
  await writeMeta(session, "experiments", JSON.stringify(experiments));
  await nextRevision(session);
}
