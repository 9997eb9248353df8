// The neighbourhood of a node, and of each node that has been opened from there.
import { oneLine } from "../../src/base/text.ts";
import type { Arrow } from "../../src/present/layout.ts";
import { minuteOf, STATES, signOf } from "../../src/present/states.ts";
import { addressOf, countParameter, currentAddress, currentAddressWith } from "../address.ts";
import type { Ask, Result } from "../api.ts";
import { type Box, Diagram } from "../diagram.ts";
import { type Child, fill, h } from "../dom.ts";
import {
  actions,
  addressOfNode,
  badge,
  count,
  heading,
  link,
  note,
  noticeOf,
  rows,
  section,
  shortName,
  text,
} from "../parts.ts";
import type { PageView } from "../view.ts";

type Around = Result<"neighbors">;
type Node = Around["nodes"][number];

const HOMES: Readonly<Record<string, string>> = {
  service: "Show on the map",
  experiment: "Show its history",
  journal: "Explain this run",
  deviation: "Explain this run",
};

export function nodeView(): PageView {
  const diagram = new Diagram("Neighbourhood", (id) => id && location.assign(opening(id)));
  diagram.element.append(h("div", { class: "legend" }, "Click a node to add its neighbours. Back undoes it."));
  const panel = h("aside", { class: "panel" });
  let drawn = "";

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const limit = countParameter(params, "limit", 15);
    const opened = [params.get("id") ?? "", ...params.getAll("open")];
    const answers = await Promise.all([...new Set(opened)].map((node_id) => ask("neighbors", { node_id, limit })));
    const nodes = new Map(answers.flatMap((answer) => answer.nodes).map((node) => [node.id, node]));
    const last = answers[[...new Set(opened)].indexOf(opened.at(-1) ?? "")];
    diagram.draw([...nodes.values()].map(boxOf), arrowsOf(answers.flatMap(({ edges }) => edges)));
    diagram.highlight(last?.node_id);
    if (last && drawn !== String(params)) diagram.fitAround(last.node_id);
    drawn = String(params);
    fill(panel, last && details(last, limit));
  }

  return { element: h("div", { class: "split" }, diagram.element, panel), show, close: () => diagram.close() };
}

/** The address with this node opened last, which makes it the one that the panel describes. */
function opening(id: string): string {
  const open = currentAddress().params.getAll("open");
  return currentAddressWith({ open: [...open.filter((other) => other !== id), id] });
}

function labelOf({ id, kind, verdict, started_at }: Node): string {
  return verdict && started_at ? `${kind === "journal" ? "run" : kind} ${minuteOf(started_at)}` : id;
}

function boxOf(node: Node): Box {
  const { id, verdict } = node;
  if (!verdict) return { id, label: id, hint: id };
  return { id, label: `${signOf(verdict)} ${labelOf(node)}`, tone: STATES[verdict].tone, hint: `${id}: ${verdict}` };
}

/** One arrow for each pair of nodes, named after all the relations between them. */
function arrowsOf(edges: Around["edges"]): Arrow[] {
  const pairs = new Map<string, { from: string; to: string; rels: Set<string> }>();
  for (const { src, rel, dst } of edges) {
    const key = JSON.stringify([src, dst]);
    const pair = pairs.get(key) ?? { from: src, to: dst, rels: new Set() };
    pairs.set(key, pair).get(key)?.rels.add(rel);
  }
  return [...pairs.values()].map(({ from, to, rels }) => ({ from, to, label: [...rels].join(", ") }));
}

function details(around: Around, limit: number): Child {
  const { node_id: id, nodes, edges, runs, next_offset } = around;
  const kind = nodes.find((node) => node.id === id)?.kind ?? "";
  const groups = new Map<string, Node[]>();
  for (const { src, rel, dst } of edges.filter(({ src, dst }) => src === id || dst === id)) {
    const [title, other] = src === id ? [`${rel} →`, dst] : [`← ${rel}`, src];
    groups.set(title, [...(groups.get(title) ?? []), ...nodes.filter((node) => node.id === other)]);
  }
  const row = (node: Node): Child => [
    link(node.id, labelOf(node), opening(node.id)),
    node.verdict && badge(node.verdict),
  ];
  const home = HOMES[kind];
  return [
    heading(text(shortName(id)), note(text(kind.replaceAll("_", " ")))),
    actions({ ...(home && { [home]: addressOfNode(id) }), "Start from here": addressOf("node", { id }) }),
    noticeOf(around),
    [...groups].map(([title, others]) => section(oneLine(title), rows(others.map(row)))),
    runs &&
      note(
        `The newest of ${count(runs.total, "run")} are shown. Of all, ${count(runs.passed)} passed and ${count(runs.broke)} broke.`,
      ),
    next_offset !== undefined &&
      note(["It has more neighbours. ", h("a", { href: currentAddressWith({ limit: 3 * limit }) }, "Show more")]),
  ];
}
