import { ChaosGraphError } from "../base/errors.ts";
import { formatTime } from "../base/time.ts";
import { mapRun } from "../mapping/map-run.ts";
import { hasDeviation, ownNodes } from "../mapping/rows.ts";
import { type GraphNode, idOf } from "../model/graph.ts";
import { startOf } from "../model/run-key.ts";
import { readNodes } from "../store/nodes.ts";
import type { Session, Store } from "../store/store.ts";
import { readForeignRuns } from "../store/tumult.ts";
import type { Graph } from "../view/graph.ts";
import { idOfRun, type RunRef } from "../view/series.ts";
import { runEdges } from "../view/watch-rows.ts";
import type { Batch } from "./engine/protocol.ts";
import { nodeOf, propertiesOf } from "./properties.ts";

/** The store is let go between batches, so that a writer never waits for a whole history to load. */
const BATCH = 10_000;

/** The runs and deviations of a graph with their edges. Only the store has their attrs. */
export async function* runBatches(graph: Graph, store: Store): AsyncGenerator<Batch> {
  let runs: RunRef[] = [];
  for (const series of graph.series) {
    for (const key of series.runs.keys) {
      if (runs.push({ series, key }) < BATCH) continue;
      yield await batchOf(runs, store);
      runs = [];
    }
  }
  if (runs.length > 0) yield await batchOf(runs, store);
}

async function batchOf(runs: readonly RunRef[], store: Store): Promise<Batch> {
  const stored = await store.read((session) => storedNodes(session, runs, store.name));
  const nodes: Batch["nodes"][number][] = [];
  const edges: Batch["edges"][number][] = [];
  for (const run of runs) {
    const { outline } = run.series;
    const { status, verdict } = outline;
    const [run_id, ts] = [idOfRun(run), startOf(run.key)];
    for (const id of nodeIds(run)) {
      const node = stored.get(id);
      if (!node) throw new ChaosGraphError("The store changed while its runs were being loaded. Ask again.");
      const facts =
        node.kind === "journal" ? { status, verdict, started_at: formatTime(ts), started_at_ns: ts } : { status };
      nodes.push(nodeOf({ ...node, label: status }, facts));
    }
    for (const { src, rel, dst, attrs } of runEdges(outline, run_id)) {
      edges.push({ src, rel, dst, properties: Object.assign(propertiesOf(attrs), { runs: 1, run_id, ts }) });
    }
  }
  return { nodes, edges };
}

function nodeIds(run: RunRef): string[] {
  const id = idOfRun(run);
  return hasDeviation(run.series.outline) ? [idOf("journal", id), idOf("deviation", id)] : [idOf("journal", id)];
}

/** A run that Tumult wrote has no verdict, or no node at all. It gets the attrs that we would have given it. */
async function storedNodes(session: Session, runs: readonly RunRef[], store: string): Promise<Map<string, GraphNode>> {
  const nodes = await readNodes(session, runs.flatMap(nodeIds));
  const foreign = runs.map(idOfRun).filter((id) => nodes.get(idOf("journal", id))?.attrs.verdict === undefined);
  for (const { run } of await readForeignRuns(session, foreign, store)) {
    for (const node of ownNodes(run, mapRun(run))) {
      const known = Object.entries(node.attrs).filter(([, value]) => value !== undefined);
      nodes.set(node.id, { ...node, attrs: { ...nodes.get(node.id)?.attrs, ...Object.fromEntries(known) } });
    }
  }
  return nodes;
}
