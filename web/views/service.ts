// The panel beside the map, once a service is chosen.
import { CATEGORIES } from "../../src/model/run.ts";
import { SERVICE_STATES } from "../../src/model/states.ts";
import { stateIn } from "../../src/present/states.ts";
import { addressOf, currentAddressWith, currentScope } from "../address.ts";
import type { Ask, Result } from "../api.ts";
import { type Child, h } from "../dom.ts";
import {
  actions,
  addressOfNode,
  badge,
  count,
  experimentLink,
  facts,
  heading,
  link,
  links,
  note,
  noticeOf,
  rows,
  section,
  shortName,
  stateCounts,
  strip,
  text,
} from "../parts.ts";

const MOST_EXPERIMENTS = 20;

export async function servicePanel(
  { map }: Result<"topology map">,
  radius: Result<"blast-radius">,
  alone: boolean,
  ask: Ask,
): Promise<Child> {
  const id = radius.node_id;
  const about = { ...currentScope(), service: id };
  const [history, coverage, advice] = await Promise.all([
    ask("history", { ...about, recent: 14, limit: MOST_EXPERIMENTS }),
    ask("coverage-gaps", { ...about, limit: 1 }),
    ask("topology recommend", { ...about, limit: 1 }),
  ]);
  const service = map.services.find((one) => one.id === id);
  const needs = map.depends_on.flatMap(([from, to]) => (from === id && to ? [to] : []));
  return [
    h("a", { class: "back", href: addressOf("map") }, "← All services"),
    heading([text(service?.label ?? shortName(id)), service && badge(service.run_state)]),
    facts({
      Owner: service?.owner && text(service.owner),
      Tier: service?.tier && text(service.tier),
      "Depends on": links(needs),
    }),
    actions({
      [service?.run_state === "broke" ? "Why it broke" : "The run that shows it"]:
        service?.shown_by && addressOfNode(service.shown_by),
      [alone ? "Whole map" : "Isolate"]: currentAddressWith({ alone: alone ? undefined : 1 }),
      Neighbourhood: addressOf("node", { id }),
    }),
    experiments(history, id),
    coverage.services.map(gaps),
    nextRuns(advice),
    dependents(radius),
  ];
}

function experiments({ experiments, count: total }: Result<"history">, service: string): Child {
  const all = h("a", { href: addressOf("history", { service }) }, `All ${count(total, "experiment")}`);
  return section(
    "Experiments",
    total === 0 && note("No run in scope was aimed at it."),
    rows(
      experiments.map(({ id, state, recent }) => [
        h("div", { class: "stack" }, experimentLink(id, service), strip(recent)),
        badge(state),
      ]),
    ),
    total > experiments.length && note(all),
  );
}

function gaps(row: Result<"coverage-gaps">["services"][number]): Child {
  const cells = CATEGORIES.map((category) => {
    const state = stateIn(row, category);
    return state && badge(state, category);
  });
  return section(`Coverage: ${count(row.untested.length, "gap")}`, h("p", { class: "chips" }, cells));
}

export function nextRuns(advice: Result<"topology recommend">): Child {
  const cards = advice.recommendations.map(({ service_id, plugin, action, category, experiment, reasons }) =>
    h(
      "div",
      { class: "card" },
      h(
        "p",
        {},
        experiment ? ["Rerun ", experimentLink(experiment, service_id)] : h("code", {}, text(`${plugin}::${action}`)),
      ),
      h("p", {}, `${category} on `, link(service_id)),
      h(
        "ul",
        { class: "muted" },
        reasons.map((reason) => h("li", {}, withRunLinked(reason))),
      ),
    ),
  );
  return section("Run next", cards, cards.length === 0 && noticeOf(advice));
}

/** A run's id is for an agent to pass on. A reader gets a link. */
function withRunLinked(reason: string): Child {
  const [, before, run, after] = /^(.*?\()(run:[^\s()]+)(\).*)$/s.exec(reason) ?? [];
  return before && run && after ? [text(before), link(run, "this run"), text(after)] : text(reason);
}

function dependents({ services }: Result<"blast-radius">): Child {
  const others = services.filter(({ distance }) => distance > 0);
  if (others.length === 0) return section("Blast radius", note("No declared service depends on it."));
  return section(
    `Blast radius: ${count(others.length, "dependent")}`,
    stateCounts(SERVICE_STATES, (state) => others.filter((other) => other.state === state).length),
    rows(others.map(({ id, distance, state }) => [link(id), h("small", {}, count(distance, "hop")), badge(state)])),
  );
}
