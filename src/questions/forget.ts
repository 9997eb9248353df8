import { hasDeviation } from "../mapping/rows.ts";
import { type GraphNode, idOf, nameOf } from "../model/graph.ts";
import type { Outline } from "../model/outline.ts";
import { type RunKey, runIdOf, runKey } from "../model/run-key.ts";
import type { Graph } from "../view/graph.ts";
import type { Series } from "../view/series.ts";
import { shownNodes } from "../view/shared-rows.ts";

export interface ForgetPlan {
  readonly runs: string[];
  readonly deviations: number;
  /** The experiments, faults and services that only these runs refer to, as answers show them. */
  readonly nodes: string[];
  /** The titles, as stored, that are left with no run. */
  readonly titles: string[];
}

/** A node, and the name by which it was asked for. */
export interface Named {
  readonly node: GraphNode;
  readonly typed: string;
}

/** What would go with a run, with an experiment's runs or with all runs, if they started before `before`. */
export function planForgetting(graph: Graph, named: Named | undefined, before: bigint | undefined): ForgetPlan {
  const bound = before === undefined ? undefined : runKey(before);
  const keys = keysOf(graph, named).filter((key) => bound === undefined || key < bound);
  const going = new Set(keys);
  const shown = lossesIn(graph.series, going);
  return {
    runs: keys.sort().map(runIdOf),
    deviations: shown.reduce((sum, { outline, lost }) => sum + (hasDeviation(outline) ? lost : 0), 0),
    nodes: orphans(shown).filter((id) => !graph.nodes.get(id)?.attrs.declared),
    titles: orphans(lossesIn([...graph.log.series.values()], going))
      .filter((id) => id.startsWith("exp:"))
      .map(nameOf),
  };
}

function keysOf(graph: Graph, named: Named | undefined): RunKey[] {
  const keysIn = (series: readonly Series[]): RunKey[] => series.flatMap(({ runs }) => runs.keys);
  if (!named) return keysIn(graph.series);
  const { node, typed } = named;
  const single = graph.run(node.id);
  if (single) return [single.key];
  const spellings = [typed, idOf("experiment", typed)];
  if (spellings.includes(node.id)) return keysIn(graph.seriesAt(node.id));
  // Nothing undoes this, so an earlier title takes only the runs that bore it.
  return keysIn([...graph.log.series.values()].filter(({ outline }) => spellings.includes(outline.experiment)));
}

interface Loss {
  readonly outline: Outline;
  readonly lost: number;
  readonly survives: boolean;
}

function lossesIn(series: readonly Series[], going: ReadonlySet<RunKey>): Loss[] {
  return series.map(({ outline, runs }) => {
    const lost = runs.keys.filter((key) => going.has(key)).length;
    return { outline, lost, survives: lost < runs.keys.length };
  });
}

function orphans(losses: readonly Loss[]): string[] {
  const kept = shownNodes(losses.filter(({ survives }) => survives).map(({ outline }) => outline));
  const touched = shownNodes(losses.filter(({ lost }) => lost > 0).map(({ outline }) => outline));
  return [...touched.keys()].filter((id) => !kept.has(id)).sort();
}
