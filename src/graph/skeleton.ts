import { sharedEdges, sharedNodes } from "../mapping/rows.ts";
import type { GraphEdge, GraphNode, Triple } from "../model/graph.ts";
import type { Json, JsonObject } from "../model/json.ts";
import type { Outline } from "../model/outline.ts";
import { derived } from "./derived.ts";

/** The shared nodes and the distinct edges that some outlines give. */
export interface Skeleton {
  readonly outlines: readonly Outline[];
  readonly nodes: ReadonlyMap<string, GraphNode>;
  /** By `tripleKey`. */
  readonly edges: ReadonlyMap<string, GraphEdge>;
}

export function tripleKey({ src, rel, dst }: Triple): string {
  return `${src}\0${rel}\0${dst}`;
}

// An outline outlives the graphs that are built on it, one after each write.
export const sharedEdgesOf = derived((outline: Outline): readonly GraphEdge[] => sharedEdges(outline));

const keyedEdgesOf = derived((outline: Outline) =>
  sharedEdgesOf(outline).map((edge) => {
    const key = tripleKey(edge);
    return { edge, key, facts: key + JSON.stringify(edge.attrs) };
  }),
);

const byFirstOutline = new WeakMap<Outline, Skeleton>();

/** Most writes add runs like earlier ones, and leave the skeleton as it was. */
export function skeletonOf(outlines: readonly Outline[]): Skeleton {
  const [first] = outlines;
  const last = first && byFirstOutline.get(first);
  if (last?.outlines.length === outlines.length && outlines.every((one, at) => one === last.outlines[at])) return last;

  const edges = new Map<string, GraphEdge>();
  const seen = new Set<string>();
  for (const outline of outlines) {
    for (const { edge, key, facts } of keyedEdgesOf(outline)) {
      if (seen.has(facts)) continue;
      seen.add(facts);
      const known = edges.get(key);
      edges.set(key, known ? combined(known, edge) : edge);
    }
  }
  const skeleton = { outlines, nodes: sharedNodes(outlines), edges };
  if (first) byFirstOutline.set(first, skeleton);
  return skeleton;
}

const PLURALS = Object.entries({
  category: "categories",
  environment: "environments",
  endpoint: "endpoints",
  namespace: "namespaces",
});

/** Several series stand behind one edge. As within a run, the first speaks, and lists hold the rest. */
function combined(known: GraphEdge, edge: GraphEdge): GraphEdge {
  let { attrs } = known;
  for (const [name, plural] of PLURALS) {
    if (edge.attrs[name] === attrs[name] && edge.attrs[plural] === undefined) continue;
    const had = valuesOf(attrs, name, plural);
    const more = valuesOf(edge.attrs, name, plural).filter((value) => !had.includes(value));
    if (more.length === 0) continue;
    const all = [...had, ...more];
    attrs = { ...attrs, [name]: all[0], ...(all.length > 1 && { [plural]: all }) };
  }
  return attrs === known.attrs ? known : { ...known, attrs };
}

function valuesOf(attrs: JsonObject, name: string, plural: string): readonly Json[] {
  const [one, many] = [attrs[name], attrs[plural]];
  return Array.isArray(many) ? many : one === undefined ? [] : [one];
}
