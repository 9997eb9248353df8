import { type Kind, kindOf, nameOf } from "../../src/model/graph.ts";
import { addressOf, countParameter } from "../address.ts";
import { ApiError, type Ask, type Result } from "../api.ts";
import { type Child, fill, h } from "../dom.ts";
import { badge, count, heading, link, more, note, rows, section, text, time } from "../parts.ts";
import type { PageView } from "../view.ts";

type Matches = Pick<Result<"query">, "count" | "nodes">;

const GROUPS: readonly (readonly [Kind, string])[] = [
  ["service", "Services"],
  ["experiment", "Experiments"],
  ["fault", "Faults"],
  ["compliance_article", "Controls"],
  ["fault_domain", "Plugins"],
  ["coverage_gap", "Untested actions"],
  ["journal", "Runs"],
];

export function searchView(): PageView {
  const element = h("div", { class: "page narrow" });

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const typed = params.get("q")?.trim() ?? "";
    const only = kindOf(typed);
    const [filter, limit] = [only ? nameOf(typed) : typed, countParameter(params, "limit", 10)];
    const found = await Promise.all(
      GROUPS.filter(([kind]) => !only || kind === only).map(async ([kind, title]) =>
        group(title, await ask("query", { kind, filter, limit })),
      ),
    );
    const content = found.some(Boolean) ? found : await byId(typed, ask);
    fill(element, heading(typed ? ["Search for ", text(typed)] : "Search"), content);
  }

  return { element, show };
}

/** Labels are what `query` looks at, and a run's id or a service's alias is in none. */
async function byId(typed: string, ask: Ask): Promise<Child> {
  try {
    const { node_id, nodes } = await ask("neighbors", { node_id: typed, limit: 1 });
    return group("By id", { count: 1, nodes: nodes.filter(({ id }) => id === node_id) });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const offers = /Did you mean .*/s.exec(error.message)?.[0];
    return note(["Nothing has that in its name. ", offers && text(offers)]);
  }
}

function group(title: string, { count: total, nodes }: Matches): Child {
  const items = nodes.map(({ id, verdict, started_at }) => [
    link(id),
    started_at && h("small", {}, time(started_at)),
    verdict && badge(verdict),
    h("a", { class: "aside", href: addressOf("node", { id }) }, "neighbourhood"),
  ]);
  return total > 0 && section(`${title}: ${count(total)}`, rows(items), more(nodes.length, total));
}
