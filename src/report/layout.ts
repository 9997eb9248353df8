// Places a directed graph from left to right, for the report's map and the explorer's diagrams alike.
import { Graph, layout } from "@dagrejs/dagre";
import { compareText } from "../model/text.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly label?: string;
}

export interface Layout extends Size {
  readonly centres: ReadonlyMap<string, Point>;
  /** For each arrow in order, the points that lead it around the boxes. */
  readonly bends: readonly (readonly Point[])[];
  /** Too large for its arrows to be routed: they run straight, and should be drawn faintly. */
  readonly dense: boolean;
}

/** Past these, a layered drawing is too tall to read on one screen or page, and slow to work out. */
const MOST_ROUTED = { boxes: 60, arrows: 160 };
const GAP = { x: 14, y: 8, layer: 44 };
const ASPECT = 1.4;

/** The same boxes and arrows give the same places, in whatever order they come. */
export function layOut(ids: readonly string[], arrows: readonly Arrow[], box: Size): Layout {
  const sorted = ids.toSorted(compareText);
  const ends = new Set(arrows.flatMap(({ from, to }) => [from, to]));
  const [linked, alone] = [sorted.filter((id) => ends.has(id)), sorted.filter((id) => !ends.has(id))];
  const dense = linked.length > MOST_ROUTED.boxes || arrows.length > MOST_ROUTED.arrows;
  if (dense || linked.length === 0) {
    return { ...inColumns([...layersOf(linked, arrows), alone], box), bends: arrows.map(() => []), dense };
  }
  return withRowsBelow(routed(linked, arrows, box), alone, box);
}

function routed(ids: readonly string[], arrows: readonly Arrow[], box: Size): Layout {
  // Dagre keeps names as the keys of plain objects, so it is given numbers.
  const key = (id: string): string => `n${ids.indexOf(id)}`;
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, edgesep: 8, ranksep: GAP.layer });
  for (const id of ids) graph.setNode(key(id), { ...box });
  for (const { from, to, label } of arrows.toSorted((a, b) => compareText(a.from, b.from) || compareText(a.to, b.to))) {
    if (from !== to)
      graph.setEdge(key(from), key(to), label ? { width: 6 * label.length, height: 12, labelpos: "c" } : {});
  }
  layout(graph);
  const { width, height } = graph.graph();
  return {
    width,
    height,
    centres: new Map(ids.map((id) => [id, { x: graph.node(key(id)).x, y: graph.node(key(id)).y }])),
    bends: arrows.map(({ from, to }) => graph.edge(key(from), key(to))?.points.slice(1, -1) ?? []),
    dense: false,
  };
}

function withRowsBelow(above: Layout, ids: readonly string[], box: Size): Layout {
  if (ids.length === 0) return above;
  const [across, down] = [box.width + GAP.x, box.height + GAP.y];
  const squarish = Math.ceil(Math.sqrt((ids.length * down * ASPECT) / across));
  const perRow = Math.max(Math.floor((above.width + GAP.x) / across), squarish);
  const top = above.height + GAP.layer;
  const placed = ids.map((id, at): [string, Point] => [
    id,
    { x: (at % perRow) * across + box.width / 2, y: top + Math.floor(at / perRow) * down + box.height / 2 },
  ]);
  return {
    ...above,
    width: Math.max(above.width, Math.min(perRow, ids.length) * across - GAP.x),
    height: top + Math.ceil(ids.length / perRow) * down - GAP.y,
    centres: new Map([...above.centres, ...placed]),
  };
}

/** Each box lies one layer past the furthest that points to it. An arrow that closes a cycle is passed over. */
function layersOf(ids: readonly string[], arrows: readonly Arrow[]): string[][] {
  const sources = new Map(ids.map((id): [string, string[]] => [id, []]));
  for (const { from, to } of arrows) sources.get(to)?.push(from);
  const depths = new Map<string, number>();
  const depthOf = (id: string): number => {
    if (!depths.has(id)) {
      depths.set(id, -1);
      const before = sources.get(id)?.sort(compareText) ?? [];
      depths.set(id, 1 + before.reduce((deepest, source) => Math.max(deepest, depthOf(source)), -1));
    }
    return depths.get(id) ?? 0;
  };
  const layers: string[][] = [];
  for (const id of ids) {
    const depth = depthOf(id);
    layers[depth] = [...(layers[depth] ?? []), id];
  }
  return layers;
}

/** Fills columns of one height, layer after layer, so that the whole has the shape of a screen. */
function inColumns(layers: readonly (readonly string[])[], box: Size): Size & Pick<Layout, "centres"> {
  const ids = layers.flat();
  const [across, down] = [box.width + GAP.x, box.height + GAP.y];
  const rows = Math.max(1, Math.ceil(Math.sqrt((ids.length * across) / (down * ASPECT))));
  const centres = ids.map((id, at): [string, Point] => [
    id,
    { x: Math.floor(at / rows) * across + box.width / 2, y: (at % rows) * down + box.height / 2 },
  ]);
  return {
    width: Math.max(0, Math.ceil(ids.length / rows) * across - GAP.x),
    height: Math.max(0, Math.min(rows, ids.length) * down - GAP.y),
    centres: new Map(centres),
  };
}

/** One size for all boxes: wide enough for most labels, and lower when there are many. */
export function boxFor(labels: readonly string[]): Size {
  const many = labels.length > MOST_ROUTED.boxes;
  const lengths = labels.map((label) => label.length).sort((a, b) => a - b);
  const length = lengths[Math.floor((lengths.length - 1) * (many ? 0.9 : 1))] ?? 0;
  return { width: Math.min(many ? 170 : 260, Math.max(84, Math.ceil(6.6 * length) + 20)), height: many ? 22 : 32 };
}
