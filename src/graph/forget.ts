import { hasDeviation, sharedNodes } from "../mapping/rows.ts";
import { type GraphNode, nameOf } from "../model/graph.ts";
import { runIdOf, runKey } from "../model/run-key.ts";
import type { Graph } from "./graph.ts";

export interface Forgetting {
  readonly runs: string[];
  readonly deviations: number;
  /** The experiments, faults and services that only these runs refer to. */
  readonly nodes: string[];
}

/** What would go with a run, with an experiment's runs or with all runs, if they started before `before`. */
export function planForgetting(graph: Graph, node: GraphNode | undefined, before: bigint | undefined): Forgetting {
  const single = node && graph.run(node.id);
  const chosen = new Set(single ? [single.series] : node ? graph.seriesAt(node.id) : graph.series);
  const bound = before === undefined ? undefined : runKey(before);
  const keys = [...chosen].flatMap(({ timeline }) =>
    (single ? [single.key] : timeline.keys).filter((key) => bound === undefined || key < bound),
  );
  const going = new Set(keys);

  // The store holds names as the runs gave them, so this looks at the log and not at what is shown.
  const stored = [...graph.log.series.values()].map(({ outline, timeline }) => {
    const lost = timeline.keys.filter((key) => going.has(key)).length;
    return { outline, lost, survives: lost < timeline.keys.length };
  });
  const kept = sharedNodes(stored.filter(({ survives }) => survives).map(({ outline }) => outline));
  const touched = sharedNodes(stored.filter(({ lost }) => lost > 0).map(({ outline }) => outline));
  return {
    runs: keys.sort().map(runIdOf),
    deviations: stored.reduce((sum, { outline, lost }) => sum + (hasDeviation(outline) ? lost : 0), 0),
    nodes: [...touched.keys()].filter((id) => !kept.has(id) && !graph.nodes.get(id)?.attrs.declared).sort(),
  };
}

export function titlesOf({ nodes }: Forgetting): string[] {
  return nodes.filter((id) => id.startsWith("exp:")).map(nameOf);
}
