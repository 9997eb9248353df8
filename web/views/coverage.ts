import { CATEGORIES } from "../../src/model/run.ts";
import { SERVICE_STATES } from "../../src/model/states.ts";
import { STATES, stateIn } from "../../src/present/states.ts";
import { addressOf, countParameter, currentScope } from "../address.ts";
import { ALL, type Ask, type Result } from "../api.ts";
import { type Child, fill, h } from "../dom.ts";
import { count, heading, link, more, note, noticeOf, section, sign, stateCounts, table, text } from "../parts.ts";
import type { PageView } from "../view.ts";

export function coverageView(): PageView {
  const element = h("div", { class: "page" });

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const coverage = await ask("coverage-gaps", { ...currentScope(), limit: ALL });
    const { services } = coverage;
    const categories = CATEGORIES.filter((category) => services.some((row) => stateIn(row, category)));
    const listed = services.slice(0, countParameter(params, "limit", 100));
    const body = listed.map((row) => [link(row.id), count(row.dependents), ...categories.map((one) => cell(row, one))]);
    fill(
      element,
      heading(
        "Coverage",
        note("Which kinds of fault each service has been tested with, the most depended-on first."),
        stateCounts(SERVICE_STATES, (state) => services.reduce((sum, row) => sum + row[state].length, 0)),
      ),
      services.length > 0 && table("grid coverage", ["Service", "Dependents", ...categories], body),
      more(listed.length, services.length),
      untestedActions(coverage),
      noticeOf(coverage),
    );
  }

  return { element, show };
}

function cell(row: Result<"coverage-gaps">["services"][number], category: string): Child {
  const state = stateIn(row, category);
  if (!state) return undefined;
  const look = { class: `cell ${STATES[state].tone}`, title: `${category}: ${STATES[state].meaning}` };
  return state === "untested"
    ? h("span", look, sign(state), state)
    : h("a", { ...look, href: addressOf("history", { service: row.id }) }, sign(state), state);
}

function untestedActions({ gaps }: Result<"coverage-gaps">): Child {
  const plugins = [...new Set(gaps.map(({ plugin }) => plugin))];
  const body = plugins.map((plugin) => [
    text(plugin),
    gaps.filter((gap) => gap.plugin === plugin).map(({ id, action }, at) => [at > 0 && ", ", link(id, action)]),
  ]);
  return (
    gaps.length > 0 && section("Plugin actions that no run has tested", table("list", ["Plugin", "Actions"], body))
  );
}
