import { derived } from "../base/cache.ts";
import { hasDeviation } from "../mapping/rows.ts";
import { type GraphEdge, type GraphNode, kindOf } from "../model/graph.ts";
import { type RunKey, runIdOf, startOf } from "../model/run-key.ts";
import type { Store } from "../store/store.ts";
import { type Graph, sharedEdgesOf, tripleKey } from "../view/graph.ts";
import { runEdges } from "../view/watch-rows.ts";
import type { EngineSource } from "./engine/engine.ts";
import type { Batch } from "./engine/protocol.ts";
import { nodeOf, propertiesOf } from "./properties.ts";
import { runBatches } from "./runs.ts";
import { type Properties, Schema } from "./schema.ts";

/** The state of experiments and services, and the lineage status of articles, by id. */
export type States = ReadonlyMap<string, string>;

/** A graph as the engine is to hold it, in two sizes: most queries touch no run, and need not wait for any. */
export class CypherSnapshot {
  /** Grows as runs load, since they may have attrs that we do not know of. */
  readonly schema = new Schema();
  /** Of the whole graph, runs included. */
  readonly size: { readonly nodes: number; readonly edges: number };
  readonly withoutRuns: EngineSource;
  /** Only the store has the runs' attrs. */
  readonly withRuns: (store: Store) => EngineSource;

  constructor(graph: Graph, states: States) {
    const nodes = [...graph.nodes.values()].map((node) => nodeOf(node, derivedFor(node, states.get(node.id))));
    const tallies = tallyRuns(graph);
    const edges = graph.edges.map((edge) => {
      const { src, rel, dst, attrs } = edge;
      return { src, rel, dst, properties: { ...propertiesOf(attrs), ...historyOf(edge, tallies) } };
    });

    const kind = (id: string): string => graph.nodes.get(id)?.kind ?? kindOf(id) ?? "";
    for (const node of nodes) this.schema.observe("node", node.kind, node);
    for (const { src, rel, dst, properties } of edges) {
      this.schema.observe("relationship", rel, properties);
      this.schema.addLink({ src: kind(src), rel, dst: kind(dst) });
    }

    const size = { nodes: nodes.length, edges: edges.length };
    for (const { outline, runs } of graph.series) {
      size.nodes += runs.keys.length * (hasDeviation(outline) ? 2 : 1);
      size.edges += runs.keys.length * runEdges(outline, "").length;
    }
    this.size = size;

    const { schema } = this;
    const isShared = ({ src, dst }: Batch["edges"][number]): boolean => graph.nodes.has(src) && graph.nodes.has(dst);
    this.withoutRuns = { batches: () => [{ nodes, edges: edges.filter(isShared) }] };
    this.withRuns = derived((store: Store) => ({
      async *batches(): AsyncGenerator<Batch> {
        yield { nodes, edges: [] };
        for await (const batch of runBatches(graph, store)) {
          for (const node of batch.nodes) schema.observe("node", node.kind, node);
          yield batch;
        }
        yield { nodes: [], edges };
      },
    }));
  }
}

function derivedFor({ kind, attrs }: GraphNode, state: string | undefined): Properties {
  if (state === undefined) return {};
  if (kind === "compliance_article") return { status: state };
  // Were it missing, `WHERE NOT s.declared` would find no service at all.
  return kind === "service" ? { state, declared: Boolean(attrs.declared) } : { state };
}

interface Tally {
  runs: number;
  latest: RunKey;
}

function tallyRuns(graph: Graph): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const { outline, runs } of graph.series) {
    const latest = runs.keys.at(-1) ?? "";
    for (const key of sharedEdgesOf(outline).map(tripleKey)) {
      const tally = tallies.get(key) ?? { runs: 0, latest };
      tally.runs += runs.keys.length;
      if (latest > tally.latest) tally.latest = latest;
      tallies.set(key, tally);
    }
  }
  return tallies;
}

/** An edge that no run wrote keeps what it was stored with, if it was stored. */
function historyOf(
  edge: GraphEdge & { run_id?: string; ts?: bigint },
  tallies: ReadonlyMap<string, Tally>,
): Properties {
  const tally = tallies.get(tripleKey(edge));
  if (tally) return { runs: tally.runs, run_id: runIdOf(tally.latest), ts: startOf(tally.latest) };
  return edge.run_id === undefined ? { runs: 0 } : { runs: 0, run_id: edge.run_id, ts: edge.ts };
}
