// The small pieces that views are made of.

import { oneLine } from "../src/base/text.ts";
import { kindOf, nameOf } from "../src/model/graph.ts";
import { minuteOf, STATES, type State, signOf } from "../src/present/states.ts";
import { addressOf, currentAddressWith } from "./address.ts";
import type { Result } from "./api.ts";
import { type Child, h } from "./dom.ts";

/** Text from a journal. It is isolated, so that its direction cannot reorder what stands around it. */
export function text(value: string): HTMLElement {
  return h("bdi", {}, oneLine(value));
}

export function count(value: number, noun?: string): string {
  return `${value.toLocaleString("en")}${noun ? ` ${noun}${value === 1 ? "" : "s"}` : ""}`;
}

export function time(value: string): HTMLElement {
  return h("time", { datetime: value, title: value }, minuteOf(value));
}

export function badge(state: State, label: string = state): HTMLElement {
  const { tone, meaning } = STATES[state];
  return h("span", { class: `badge ${tone}`, title: `${state}: ${meaning}` }, sign(state), label);
}

export function sign(state: State): HTMLElement {
  return h("span", { class: "sign", "aria-hidden": "true" }, signOf(state));
}

export function stateCounts<Counted extends State>(
  states: readonly Counted[],
  countOf: (state: Counted) => number,
): HTMLElement {
  const present = states.filter((state) => countOf(state) > 0);
  return h(
    "p",
    { class: "chips" },
    present.map((state) => badge(state, `${count(countOf(state))} ${state}`)),
  );
}

/** Where a node is best seen. */
export function addressOfNode(id: string): string {
  switch (kindOf(id)) {
    case "service":
      return addressOf("map", { service: id });
    case "experiment":
      return addressOf("history", { experiment: id });
    case "journal":
    case "deviation":
      return addressOf("run", { id });
    default:
      return addressOf("node", { id });
  }
}

export function shortName(id: string): string {
  return kindOf(id) ? nameOf(id) : id;
}

export function link(id: string, label: string = shortName(id), href: string = addressOfNode(id)): HTMLElement {
  return h("a", { class: "name", href, title: oneLine(id) }, text(label));
}

/** An experiment's state on one service may differ from its own, so the link keeps to that service. */
export function experimentLink(id: string, service: string | undefined): HTMLElement {
  return link(id, shortName(id), addressOf("history", { experiment: id, service }));
}

export function links(ids: readonly string[]): Child {
  return ids.length > 0 && ids.map((id, at) => [at > 0 && ", ", link(id)]);
}

export function heading(title: Child, ...below: Child[]): HTMLElement {
  return h("header", { class: "heading" }, h("h1", {}, title), below);
}

export function section(title: Child, ...content: Child[]): HTMLElement {
  return h("section", {}, h("h2", {}, title), content);
}

export function note(message: Child): HTMLElement {
  return h("p", { class: "muted" }, message);
}

export function noticeOf({ notice }: { readonly notice?: string }): Child {
  return notice && h("p", { class: "notice" }, text(notice));
}

export function actions(targets: Readonly<Record<string, string | false | undefined>>): HTMLElement {
  const offered = Object.entries(targets).map(([label, href]) => href && h("a", { class: "button", href }, label));
  return h("p", { class: "chips" }, offered);
}

export function choice(label: Child, href: string, chosen: boolean): HTMLElement {
  return h("a", { class: "choice", href, "aria-current": chosen && "true" }, label);
}

/** A list whose rows have a name on the left and remarks on the right. */
export function rows(items: readonly Child[]): HTMLElement {
  return h(
    "ul",
    { class: "rows" },
    items.map((item) => h("li", {}, item)),
  );
}

export function facts(pairs: Readonly<Record<string, Child>>): HTMLElement {
  const known = Object.entries(pairs).filter(([, value]) => value);
  return h(
    "dl",
    {},
    known.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]),
  );
}

export function table(kind: string, head: readonly Child[], body: readonly (readonly Child[])[]): HTMLElement {
  const row = (cells: readonly Child[]): HTMLElement =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", {}, cell)),
    );
  return h(
    "table",
    { class: kind },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        head.map((cell) => h("th", { scope: "col" }, cell)),
      ),
    ),
    h("tbody", {}, body.map(row)),
  );
}

/** Says how much of a list is shown, and offers more by raising a parameter of the address. */
export function more(shown: number, total: number, parameter = "limit"): Child {
  const href = currentAddressWith({ [parameter]: shown * 3 });
  return shown < total && note([`${count(shown)} of ${count(total)} shown. `, h("a", { href }, "Show more")]);
}

type Experiment = Result<"history">["experiments"][number];

/** Verdicts from the oldest to the newest. The strip is one stop for Tab, and the arrow keys move along it. */
export function strip(recent: Experiment["recent"] = [], current?: string): HTMLElement {
  const marks = recent.map(({ run, verdict, started_at, environment }, at) => {
    const label = oneLine(`${verdict}, ${minuteOf(started_at)}${environment ? `, in ${environment}` : ""}`);
    return h(
      "a",
      {
        class: STATES[verdict].tone,
        href: addressOfNode(run),
        title: label,
        "aria-label": label,
        "aria-current": run === current && "true",
        tabindex: at > 0 && -1,
      },
      signOf(verdict),
    );
  });
  return h("span", { class: "strip", role: "group", "aria-label": "Runs, oldest first" }, marks.reverse());
}

export function moveAlongStrip({ key, target }: KeyboardEvent): void {
  if (!(target instanceof Element) || !target.matches(".strip a")) return;
  const next = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
  if (next instanceof HTMLElement) next.focus();
}
