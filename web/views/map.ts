import { SERVICE_STATES } from "../../src/model/states.ts";
import { STATES, signOf } from "../../src/present/states.ts";
import { addressOf, currentAddressWith, currentScope } from "../address.ts";
import { ALL, type Ask, type Result } from "../api.ts";
import { Diagram } from "../diagram.ts";
import { type Child, fill, h } from "../dom.ts";
import { badge, count, heading, link, note, noticeOf, rows, section, stateCounts } from "../parts.ts";
import type { PageView } from "../view.ts";
import { nextRuns, servicePanel } from "./service.ts";

export function mapView(): PageView {
  const diagram = new Diagram("Service map", (service) =>
    location.assign(service ? currentAddressWith({ service }) : addressOf("map")),
  );
  const panel = h("aside", { class: "panel" });
  const legend = h(
    "div",
    { class: "legend" },
    SERVICE_STATES.map((state) => badge(state)),
    "A → B: A depends on B",
  );
  diagram.element.append(legend);
  let chosen: string | undefined;
  let centred: string | undefined;

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const scope = currentScope();
    const service = params.get("service");
    const centre = (params.has("alone") && service) || undefined;
    const [whole, radius] = await Promise.all([
      ask("topology map", { ...scope, service: centre, limit: ALL, recommend: false }),
      service ? ask("blast-radius", { ...scope, node_id: service, limit: ALL }) : undefined,
    ]);
    const content = radius ? await servicePanel(whole, radius, centre !== undefined, ask) : await overview(whole, ask);
    diagram.draw(
      whole.map.services.map(({ id, label, run_state }) => ({
        id,
        label: `${signOf(run_state)} ${label}`,
        tone: STATES[run_state].tone,
        hint: `${label}: ${run_state}`,
      })),
      whole.map.depends_on.map(([from = "", to = ""]) => ({ from, to })),
    );
    if (centre !== centred) diagram.fit();
    centred = centre;
    diagram.highlight(radius?.node_id, radius && new Set(radius.services.map(({ id }) => id)));

    const moved = radius?.node_id !== chosen;
    const hadFocus = panel.contains(document.activeElement);
    chosen = radius?.node_id;
    fill(panel, content);
    if (!moved) return;
    panel.scrollTop = 0;
    if (hadFocus) panel.querySelector("a")?.focus();
    if (chosen) diagram.reveal(chosen);
  }

  return { element: h("div", { class: "split" }, diagram.element, panel), show, close: () => diagram.close() };
}

async function overview(whole: Result<"topology map">, ask: Ask): Promise<Child> {
  const { services, depends_on } = whole.map;
  const worstFirst = SERVICE_STATES.flatMap((state) => services.filter(({ run_state }) => run_state === state));
  const undeclared = ["No dependencies are declared. Add them with ", h("code", {}, "chaosgraph topology import"), "."];
  return [
    heading(
      count(whole.count, "service"),
      stateCounts(SERVICE_STATES, (state) => whole.counts[state]),
    ),
    noticeOf(whole),
    depends_on.length === 0 && note(undeclared),
    services.length > 0 && [
      nextRuns(await ask("topology recommend", { ...currentScope(), limit: 2 })),
      section("Worst first", rows(worstFirst.map(({ id, label, run_state }) => [link(id, label), badge(run_state)]))),
    ],
  ];
}
