import { h } from "../dom.ts";
import { heading, note, section, text } from "../parts.ts";
import type { PageView } from "../view.ts";

export function emptyView(store: string): PageView {
  const element = h(
    "div",
    { class: "page narrow" },
    heading("This store has no runs yet", note([text(store), ". This page will change as soon as it has."])),
    section("Add the journals of your chaos experiments", h("pre", {}, "chaosgraph ingest <journal files or folders>")),
    section("Say how your services depend on each other", h("pre", {}, "chaosgraph topology import <file>")),
    note("If you gave --store to the server, give the same to these commands."),
  );
  return { element, show: async () => {} };
}
