import { kindOf } from "../../src/model/graph.ts";
import { addressOf } from "../address.ts";
import { ApiError, type Ask, type Result } from "../api.ts";
import { type Child, fill, h } from "../dom.ts";
import { choice, count, heading, link, note, noticeOf, table, text } from "../parts.ts";
import type { PageView } from "../view.ts";

const EXAMPLES: Readonly<Record<string, string>> = {
  "What each experiment does":
    "MATCH (f:fault)<-[:injects]-(e:experiment)-[:targets]->(s:service)\nRETURN e.id, f.id, s.id\nORDER BY e.id",
  "Who depends on what broke":
    "MATCH (caller:service)-[:depends_on]->(s:service)\nWHERE s.state = 'broke'\nRETURN s.id, collect(caller.id) AS callers",
  "Services never targeted": "MATCH (s:service)\nWHERE NOT (:experiment)-[:targets]->(s)\nRETURN s.id\nORDER BY s.id",
  "Faults that cause the most deviations":
    "MATCH (d:deviation)-[:caused_by]->(f:fault)\nRETURN f.id, count(d) AS deviations\nORDER BY deviations DESC",
  "Evidence per control":
    "MATCH (e:experiment)-[r:evidences]->(a:compliance_article)\nRETURN a.id, e.id, r.runs AS passes\nORDER BY a.id, e.id",
};

export function cypherView(): PageView {
  const input = h("textarea", {
    rows: 6,
    spellcheck: "false",
    "aria-label": "Query",
    placeholder: "MATCH (s:service) RETURN s.id, s.state",
  });
  const form = h(
    "form",
    { class: "query" },
    input,
    h("p", { class: "chips" }, h("button", { class: "primary" }, "Run"), h("small", {}, "Ctrl+Enter")),
  );
  const examples = h("nav", { class: "chips", "aria-label": "Examples" });
  const output = h("div", { class: "output" });
  let asked: string | undefined;

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (input.value === asked) dispatchEvent(new HashChangeEvent("hashchange"));
    else location.assign(addressOf("cypher", { q: input.value }));
  });
  input.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  });

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const query = params.get("q") ?? "";
    fill(
      examples,
      Object.entries(EXAMPLES).map(([name, q]) => choice(name, addressOf("cypher", { q }), q === query)),
    );
    // New runs renew the answer, and must leave alone what is being typed.
    if (query !== asked) {
      input.value = query;
      fill(
        output,
        query && note("Running… The first query about runs loads them all, which takes a while in a large store."),
      );
    }
    asked = query;
    if (!query) return;
    try {
      fill(output, answer(await ask("cypher", { query })));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      fill(output, h("p", { class: "problem", role: "alert" }, text(error.message)));
    }
  }

  const title = heading("Cypher", note("Read-only openCypher over the whole graph. Start from an example:"), examples);
  return { element: h("div", { class: "page" }, title, form, output), show };
}

function answer(result: Result<"cypher">): Child {
  const { columns, rows, truncated } = result;
  return [
    h("p", { class: "muted", role: "status" }, count(rows.length, "row"), truncated && ", and more that were left out"),
    noticeOf(result),
    rows.length > 0 &&
      table(
        "list",
        columns.map(text),
        rows.map((row) => row.map(cellOf)),
      ),
  ];
}

function cellOf(value: unknown): Child {
  if (typeof value === "string") return kindOf(value) ? link(value, value) : text(value);
  if (Array.isArray(value)) return ["[", value.map((item, at) => [at > 0 && ", ", cellOf(item)]), "]"];
  return h("code", {}, text(JSON.stringify(value)));
}
