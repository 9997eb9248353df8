import { derived } from "../graph/derived.ts";
import { type Estate, estateOf } from "../graph/estate.ts";
import { withGaps } from "../graph/gaps.ts";
import { type Graph, isAboutGaps } from "../graph/graph.ts";
import { experimentStates } from "../graph/history.ts";
import { statusOfArticle } from "../graph/lineage.ts";
import { standingOf } from "../graph/standing.ts";
import { findPlugins, type Installed } from "../ingest/plugins.ts";
import { idOf, KINDS, kindOf } from "../model/graph.ts";
import type { Call } from "./workspace.ts";

export interface AnnotatedGraph {
  /** With today's coverage gaps among its nodes. */
  readonly graph: Graph;
  /** By node id: the state of each experiment (or `retired`) and service, and the lineage status of each article. */
  readonly states: ReadonlyMap<string, string>;
}

/** The whole graph with all that is derived from it. Both parts stay the same objects while nothing has changed. */
export async function annotatedGraph(call: Call): Promise<AnnotatedGraph> {
  const graph = await call.graph();
  return { graph: withGaps(graph, pluginsOf(call)), states: statesOf(estateOf(graph)) };
}

/** The graph in which to look for these nodes. Gaps touch no other kind, so only a question about them pays for them. */
export async function graphHolding(call: Call, ...typed: string[]): Promise<Graph> {
  const graph = await call.graph();
  const mayBeGap = (name: string): boolean => {
    const kind = kindOf(name);
    return kind ? isAboutGaps(kind) : !KINDS.some((one) => graph.nodes.has(idOf(one, name)));
  };
  return typed.some(mayBeGap) ? withGaps(graph, pluginsOf(call)) : graph;
}

export function pluginsOf(call: Call): Installed {
  return findPlugins(call.workspace.options.root ?? process.cwd());
}

const statesOf = derived((estate: Estate): ReadonlyMap<string, string> => {
  const { graph } = estate;
  const states = new Map<string, string>(experimentStates(estate));
  for (const { id } of graph.ofKind("experiment")) {
    if (!states.has(id)) states.set(id, graph.aliases.retired.has(id) ? "retired" : "unproven");
  }
  for (const { id } of graph.ofKind("service")) states.set(id, standingOf(estate, id).state);
  for (const { id } of graph.ofKind("compliance_article")) states.set(id, statusOfArticle(estate, id));
  return states;
});
