import { derived } from "../base/cache.ts";
import { append } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { idOf, kindOf, nameOf, type Triple } from "../model/graph.ts";
import type { Graph } from "../view/graph.ts";

export interface Path {
  readonly nodes: string[];
  /** Each as it is stored, whichever way it was walked. */
  readonly edges: Triple[];
}

/** A hub is a fault or an article: experiments that have nothing else in common may share one. */
type Role = "service" | "hub" | "other";

interface Link {
  readonly edge: Triple;
  readonly to: string;
  readonly role: Role;
}

/**
 * How far a walk has come. So that a path implies no connection that is not there, its services lie side by side and
 * follow `depends_on` one way, and a path that passes through a hub holds no service.
 */
const STAGE = { before: 1, entered: 2, down: 4, up: 8, after: 16, pastHub: 32 } as const;
type Stage = (typeof STAGE)[keyof typeof STAGE];

interface Visit extends Omit<Link, "edge"> {
  readonly edge?: Triple;
  readonly stage: Stage;
  readonly previous?: Visit;
}

export function shortestPath(graph: Graph, from: string, to: string): Path | undefined {
  // What a deviation knows of its own run helps only at the start.
  if (kindOf(to) === "deviation" && kindOf(from) !== "deviation") {
    const back = shortestPath(graph, to, from);
    return back && { nodes: back.nodes.reverse(), edges: back.edges.reverse() };
  }
  const role = roleOf(from);
  const start: Visit = { to: from, role, stage: role === "service" ? STAGE.entered : STAGE.before };
  if (from === to) return pathTo(start);

  const ways = waysInto(graph, to);
  const endsAtService = roleOf(to) === "service";
  const seen = new Map<string, number>([[from, ~0]]);
  const queue = [start];
  for (const visit of queue) {
    const shared = linksAt(graph, visit.to);
    for (const link of ways.has(visit.to) ? [...(ways.get(visit.to) ?? []), ...shared] : shared) {
      const stage = stageAfter(graph, visit, link);
      if (stage === undefined || (endsAtService && stage >= STAGE.after)) continue;
      const stages = seen.get(link.to) ?? 0;
      // A walk that came here with every choice still open leaves a later one nothing to find.
      if (stages & (stage | STAGE.before | STAGE.entered)) continue;
      const next = { edge: link.edge, to: link.to, role: link.role, stage, previous: visit };
      if (link.to === to) return pathTo(next);
      seen.set(link.to, stages | stage);
      queue.push(next);
    }
  }
  return undefined;
}

function stageAfter(graph: Graph, visit: Visit, { edge, to, role }: Link): Stage | undefined {
  const { stage } = visit;
  if (visit.role === "service") {
    if (role !== "service") return STAGE.after;
    const way = edge.src === visit.to ? STAGE.down : STAGE.up;
    return edge.rel === "depends_on" && (stage === STAGE.entered || stage === way) ? way : undefined;
  }
  if (visit.role === "hub" && visit.previous) {
    if (role === "service") return causedOn(graph, visit.previous.to, visit.to, to) ? STAGE.entered : undefined;
    return stage === STAGE.after ? undefined : STAGE.pastHub;
  }
  if (role !== "service") return stage;
  return stage === STAGE.before ? STAGE.entered : undefined;
}

/** Whether `id` is a deviation whose own run applied the fault to the service. */
function causedOn(graph: Graph, id: string, fault: string, service: string): boolean {
  const injections = id.startsWith("dev:") ? graph.run(id)?.series.outline.injections : undefined;
  return !!injections?.some(
    (one) => one.applied && one.fault === fault && one.hits.some((hit) => hit.service === service),
  );
}

/** Shared nodes do not list their runs, so the links that lead to this one are added, by the node that they leave. */
function waysInto(graph: Graph, id: string): Map<string, Link[]> {
  const ways = new Map<string, Link[]>();
  if (graph.nodes.has(id)) return ways;
  for (const to of [idOf("journal", nameOf(id)), idOf("deviation", nameOf(id))]) {
    for (const link of linksAt(graph, to)) append(ways, link.to, { edge: link.edge, to, role: "other" });
  }
  return ways;
}

const sharedLinks = derived((_: Graph) => new Map<string, readonly Link[]>());

/** Those to hubs come last, so that of two paths alike in length the one that says more is found. */
function linksAt(graph: Graph, id: string): readonly Link[] {
  const kept = sharedLinks(graph);
  const known = kept.get(id);
  if (known) return known;
  const links = graph
    .edgesAt(id)
    .map(({ src, rel, dst }): Link => {
      const to = src === id ? dst : src;
      return { edge: { src, rel, dst }, to, role: roleOf(to) };
    })
    .sort(
      (a, b) =>
        +(a.role === "hub") - +(b.role === "hub") ||
        +(a.edge.src !== id) - +(b.edge.src !== id) ||
        compareText(a.to, b.to) ||
        compareText(a.edge.rel, b.edge.rel),
    );
  if (graph.nodes.has(id)) kept.set(id, links);
  return links;
}

function roleOf(id: string): Role {
  const kind = kindOf(id);
  return kind === "service" ? kind : kind === "fault" || kind === "compliance_article" ? "hub" : "other";
}

function pathTo(end: Visit): Path {
  const visits: Visit[] = [];
  for (let visit: Visit | undefined = end; visit; visit = visit.previous) visits.push(visit);
  visits.reverse();
  return { nodes: visits.map(({ to }) => to), edges: visits.flatMap(({ edge }) => edge ?? []) };
}
