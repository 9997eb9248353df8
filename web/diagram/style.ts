import type cytoscape from "cytoscape";
import { TONES } from "../../src/present/states.ts";

/** A canvas cannot use the style sheet, so its colours are read from the page's. */
export function diagramStyle(): cytoscape.StylesheetJson {
  const page = getComputedStyle(document.body);
  const colour = (name: string): string => page.getPropertyValue(`--${name}`).trim();
  const line = (name: string): cytoscape.Css.Edge => ({
    "line-color": colour(name),
    "target-arrow-color": colour(name),
  });
  return [
    {
      selector: "node",
      style: {
        shape: "round-rectangle",
        width: "data(width)",
        height: "data(height)",
        label: "data(label)",
        color: colour("text"),
        "font-family": page.fontFamily,
        "font-size": 13,
        "text-valign": "center",
        "text-wrap": "ellipsis",
        "text-max-width": "data(room)",
        "background-color": colour("surface"),
        "border-color": colour("edge"),
        "border-width": 1,
        "overlay-opacity": 0,
        "z-index-compare": "manual",
        "z-index": 3,
      },
    },
    ...TONES.map((tone) => ({
      selector: `node[tone = "${tone}"]`,
      style: {
        color: colour(tone),
        "background-color": colour(`${tone}-fill`),
        "border-color": colour(`${tone}-line`),
      },
    })),
    { selector: 'node[tone = "none"]', style: { "border-style": "dashed" } },
    { selector: "node[?filled]", style: { color: colour("surface"), "background-color": colour("bad") } },
    {
      selector: "node.chosen",
      style: { "border-width": 3, "border-style": "solid", "border-color": colour("accent") },
    },
    {
      selector: "node.dim",
      style: { color: colour("muted"), "background-color": colour("page"), "border-opacity": 0.4, "z-index": 1 },
    },
    {
      selector: "edge",
      style: {
        ...line("edge"),
        width: 1.1,
        "curve-style": "bezier",
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
        label: "data(label)",
        color: colour("muted"),
        "font-family": page.fontFamily,
        "font-size": 11,
        "text-background-color": colour("page"),
        "text-background-opacity": 1,
        "text-background-padding": "2px",
        "text-events": "yes",
        "overlay-opacity": 0,
        "z-index-compare": "manual",
        "z-index": 0,
      },
    },
    {
      selector: "edge.bent",
      style: {
        "curve-style": "round-segments",
        "segment-radii": [10],
        "edge-distances": "node-position",
        "segment-weights": "data(along)",
        "segment-distances": "data(aside)",
      },
    },
    ...TONES.filter((tone) => tone !== "none").map((tone) => ({
      selector: `edge[tone = "${tone}"]`,
      style: {
        ...line(`${tone}-line`),
        color: colour(tone),
        width: tone === "good" ? 1.6 : 2.6,
        "font-size": 13,
        "font-weight": 700,
        // Where arrows cross, a pass must not cover a worse mark.
        "z-index": tone === "good" ? 1 : 2,
      },
    })),
    { selector: 'edge[tone = "none"]', style: { "line-style": "dotted", width: 1.4 } },
    { selector: "edge[?dashed]", style: { "line-style": "dashed" } },
    { selector: "edge.dim", style: { "line-opacity": 0.3, "text-opacity": 0.5 } },
    {
      selector: "edge.faint",
      style: { "curve-style": "haystack", "line-style": "solid", "line-opacity": 0.15, label: "" },
    },
    { selector: "edge.faint.dim", style: { "line-opacity": 0.05 } },
    {
      selector: 'edge.faint.own, edge.faint[tone = "bad"]',
      style: { "curve-style": "straight", "line-opacity": 1, label: "data(label)" },
    },
    {
      selector: "edge.chosen",
      style: { "underlay-color": colour("accent"), "underlay-opacity": 0.3, "underlay-padding": 6 },
    },
  ];
}
