import cytoscape from "cytoscape";
import { oneLine, shorten } from "../src/base/text.ts";
import { type Arrow, layOut, type Point, placeIn } from "../src/present/layout.ts";
import type { Tone } from "../src/present/states.ts";
import { diagramStyle } from "./diagram-style.ts";
import { h } from "./dom.ts";

export interface Box {
  readonly id: string;
  readonly label: string;
  readonly tone?: Tone;
  /** Shown while the pointer is on it. */
  readonly hint: string;
}

const MARGIN = 28;
const CLOSEST_FIT = 1.4;
const LEGIBLE = 0.7;
const DARK = matchMedia("(prefers-color-scheme: dark)");

/** Boxes and arrows on a canvas. A canvas is closed to the keyboard, so a view lists the same things beside it. */
export class Diagram {
  readonly element: HTMLElement;
  readonly #canvas: HTMLElement;
  readonly #onChoose: (id: string | undefined) => void;
  readonly #restyle = (): void => void this.#graph?.style(diagramStyle());
  #graph: cytoscape.Core | undefined;
  #shape = "";

  constructor(label: string, onChoose: (id: string | undefined) => void) {
    this.#onChoose = onChoose;
    this.#canvas = h("div", {
      class: "canvas",
      role: "img",
      tabindex: 0,
      "aria-label": `${label}. The arrow keys move it.`,
    });
    this.#canvas.addEventListener("keydown", ({ key }) => {
      const [x, y] = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[key] ?? [];
      if (x !== undefined && y !== undefined) this.#graph?.panBy({ x: 80 * x, y: 80 * y });
    });
    const controls = h(
      "div",
      { class: "controls" },
      button("+", "Zoom in", () => this.#zoom(1.4)),
      button("−", "Zoom out", () => this.#zoom(1 / 1.4)),
      button("Fit", "Fit all", () => this.fit()),
    );
    this.element = h("div", { class: "diagram" }, this.#canvas, controls);
    DARK.addEventListener("change", this.#restyle);
  }

  /** Leaves the viewport where it is, except the first time. Boxes move only when the graph's shape has changed. */
  draw(boxes: readonly Box[], arrows: readonly Arrow[]): void {
    this.#graph ??= this.#create();
    const graph = this.#graph;
    const first = graph.nodes().empty();
    const shape = JSON.stringify([
      boxes.map(({ id }) => id).sort(),
      arrows.map((arrow) => JSON.stringify(arrow)).sort(),
    ]);
    graph.batch(() => {
      if (shape !== this.#shape) {
        graph.elements().remove();
        graph.add(elementsOf(boxes, arrows));
      }
      for (const box of boxes) graph.getElementById(box.id).data(dataOf(box));
    });
    this.#shape = shape;
    if (first) this.fit();
  }

  /** Marks one box. With `lit`, those boxes and the arrows among them stand out, and the rest recede. */
  highlight(chosen: string | undefined, lit?: ReadonlySet<string>): void {
    const graph = this.#graph;
    graph?.batch(() => {
      for (const node of graph.nodes()) {
        const inside = lit?.has(node.id());
        node.toggleClass("lit", inside === true).toggleClass("dim", inside === false);
        node.toggleClass("chosen", node.id() === chosen);
      }
      for (const edge of graph.edges()) {
        const inside = lit?.has(edge.source().id()) && lit.has(edge.target().id());
        edge.toggleClass("lit", inside === true).toggleClass("dim", inside === false);
        edge.toggleClass("own", lit !== undefined && [edge.source().id(), edge.target().id()].includes(chosen ?? ""));
      }
    });
  }

  /** Brings a box into sight, if it is not. */
  reveal(id: string): void {
    const node = this.#graph?.getElementById(id);
    if (!this.#graph || !node?.nonempty()) return;
    const [{ x, y }, { x1, x2, y1, y2 }] = [node.position(), this.#graph.extent()];
    if (x < x1 || x > x2 || y < y1 || y > y2) this.#graph.center(node);
  }

  fit(): void {
    this.#graph?.resize().fit(undefined, MARGIN);
    if (this.#graph && this.#graph.zoom() > CLOSEST_FIT) this.#graph.zoom(CLOSEST_FIT).center();
  }

  /** Fits all if it can then be read, and otherwise shows what lies around one box. */
  fitAround(id: string): void {
    this.fit();
    if (this.#graph && this.#graph.zoom() < LEGIBLE) this.#graph.zoom(LEGIBLE).center(this.#graph.getElementById(id));
  }

  close(): void {
    DARK.removeEventListener("change", this.#restyle);
    this.#graph?.destroy();
  }

  #zoom(factor: number): void {
    const renderedPosition = { x: this.#canvas.clientWidth / 2, y: this.#canvas.clientHeight / 2 };
    this.#graph?.zoom({ level: this.#graph.zoom() * factor, renderedPosition });
  }

  #create(): cytoscape.Core {
    const graph = cytoscape({
      container: this.#canvas,
      style: diagramStyle(),
      minZoom: 0.05,
      maxZoom: 3,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    graph.on("tap", ({ target }) => this.#onChoose(target !== graph && target.isNode() ? target.id() : undefined));
    graph.on("mouseover", "node", ({ target }) => this.#canvas.setAttribute("title", target.data("hint")));
    graph.on("mouseout", "node", () => this.#canvas.removeAttribute("title"));
    return graph;
  }
}

function button(label: string, name: string, act: () => void): HTMLElement {
  const element = h("button", { type: "button", "aria-label": name, title: name }, label);
  element.addEventListener("click", act);
  return element;
}

function dataOf({ label, tone, hint }: Box): Record<string, string> {
  return { label: shorten(oneLine(label), 80), tone: tone ?? "", hint: oneLine(hint) };
}

function elementsOf(boxes: readonly Box[], arrows: readonly Arrow[]): cytoscape.ElementDefinition[] {
  const layout = layOut(boxes, arrows);
  const { bends, dense } = layout;
  const nodes = boxes.map((box) => {
    const { x, y, width, height } = placeIn(layout, box.id);
    return { data: { id: box.id, width, height, room: width - 6, ...dataOf(box) }, position: { x, y } };
  });
  const edges = arrows.map(({ from, to, label }, at) => {
    const curve = curveThrough(placeIn(layout, from), bends[at] ?? [], placeIn(layout, to));
    return {
      data: { source: from, target: to, label: dense ? "" : oneLine(label ?? ""), ...curve },
      classes: dense ? "faint" : curve ? "bent" : "",
    };
  });
  return [...nodes, ...edges];
}

/** Cytoscape takes a bend as how far along the straight line it lies, and how far to its side. */
function curveThrough(
  from: Point,
  bends: readonly Point[],
  to: Point,
): { along: number[]; aside: number[] } | undefined {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  if (bends.length === 0 || length === 0) return undefined;
  return {
    along: bends.map(({ x, y }) => ((x - from.x) * dx + (y - from.y) * dy) / length ** 2),
    aside: bends.map(({ x, y }) => ((y - from.y) * dx - (x - from.x) * dy) / length),
  };
}
