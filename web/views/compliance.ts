import { oneLine } from "../../src/base/text.ts";
import { ARTICLES, type Article, FRAMEWORKS, findFramework } from "../../src/model/articles.ts";
import { CONTROL_STATES, controlState, STATES } from "../../src/present/states.ts";
import { addressOf, countParameter, currentAddressWith, currentScope } from "../address.ts";
import { ALL, type Ask, type Result } from "../api.ts";
import { type Child, fill, h } from "../dom.ts";
import {
  addressOfNode,
  choice,
  heading,
  link,
  more,
  note,
  noticeOf,
  shortName,
  sign,
  stateCounts,
  table,
} from "../parts.ts";
import type { PageView } from "../view.ts";

type Cell = Result<"topology lineage">["cells"][number];

export function complianceView(): PageView {
  const element = h("div", { class: "page" });

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const framework = params.get("framework") ?? (await mostPressing(ask));
    const lineage = await ask("topology lineage", { ...currentScope(), framework, limit: ALL });
    const articles = ARTICLES.filter((article) => article.framework === findFramework(framework));
    // Cells come worst first, and so do the services in this map.
    const services = new Map<string, Cell[]>();
    for (const cell of lineage.cells) services.set(cell.service_id, [...(services.get(cell.service_id) ?? []), cell]);
    const body = [...services]
      .slice(0, countParameter(params, "limit", 100))
      .map(([service, cells]) => [
        link(service),
        ...articles.map(({ id }) => cells.filter((cell) => cell.article_id === id).map(cellOf)),
      ]);
    const frameworks = FRAMEWORKS.map((name) =>
      choice(name, currentAddressWith({ framework: name }), name === articles[0]?.framework),
    );
    fill(
      element,
      heading(
        "Compliance",
        note("Evidence toward each control, and no finding of compliance. A cell opens the run that shows it."),
        h("nav", { class: "chips", "aria-label": "Frameworks" }, frameworks),
        stateCounts(CONTROL_STATES, (state) => lineage.cells.filter((cell) => controlState(cell) === state).length),
      ),
      noticeOf(lineage),
      body.length > 0 && table("grid compliance", ["Service", ...articles.map(columnOf)], body),
      more(body.length, services.size),
    );
  }

  return { element, show };
}

/** The framework of the worst cell that any run has tested. */
async function mostPressing(ask: Ask): Promise<string> {
  const [worst] = (await ask("topology lineage", { ...currentScope(), limit: 1 })).cells;
  return ARTICLES.find(({ id }) => worst?.run && id === worst.article_id)?.framework ?? "DORA";
}

function columnOf({ id, control_id, title, strength }: Article): Child {
  return [h("a", { href: addressOf("node", { id }) }, control_id), h("small", {}, `${title} (${strength} evidence)`)];
}

function cellOf(cell: Cell): Child {
  const state = controlState(cell);
  const look = { class: `cell ${STATES[state].tone}` };
  if (!cell.run) return h("span", look, sign(state), state);
  const title = cell.experiments.map((id) => oneLine(shortName(id))).join("\n");
  return h(
    "a",
    { ...look, title, href: addressOfNode(cell.run) },
    sign(state),
    state,
    h("small", {}, cell.started_at?.slice(0, 10)),
  );
}
