import { messageOf } from "../src/base/errors.ts";
import type { StoreStatus } from "../src/server/explorer-api.ts";
import { addressOf, currentAddress, type ViewName } from "./address.ts";
import { ApiError, createAsk, fetchStatus } from "./api.ts";
import { h } from "./dom.ts";
import { Frame } from "./frame.ts";
import { actions, heading, moveAlongStrip, text } from "./parts.ts";
import type { PageView } from "./view.ts";
import { complianceView } from "./views/compliance.ts";
import { coverageView } from "./views/coverage.ts";
import { cypherView } from "./views/cypher.ts";
import { emptyView } from "./views/empty.ts";
import { historyView } from "./views/history.ts";
import { mapView } from "./views/map.ts";
import { nodeView } from "./views/node.ts";
import { runView } from "./views/run.ts";
import { searchView } from "./views/search.ts";

const POLL_MS = 2000;

const VIEWS: Readonly<Record<ViewName, { create(): PageView; scoped?: true }>> = {
  map: { create: mapView, scoped: true },
  coverage: { create: coverageView, scoped: true },
  history: { create: historyView, scoped: true },
  compliance: { create: complianceView, scoped: true },
  cypher: { create: cypherView },
  search: { create: searchView },
  node: { create: nodeView },
  run: { create: runView },
};

const frame = new Frame(document.body);
let status: StoreStatus | undefined;
let shown: { readonly key: string; readonly view: PageView } | undefined;
let drawing: AbortController | undefined;
let failed = false;

function mount(key: string, create: () => PageView): PageView {
  if (shown?.key === key) return shown.view;
  const hadFocus = frame.main.contains(document.activeElement);
  shown?.view.close?.();
  shown = { key, view: create() };
  frame.main.replaceChildren(shown.view.element);
  if (hadFocus) frame.main.focus();
  return shown.view;
}

function showProblem(message: string): void {
  const problem = h("p", { class: "problem", role: "alert" }, text(message));
  // The environment or the date may be the problem, so the way out leaves them behind.
  const map = addressOf("map", { environment: undefined, as_of: undefined });
  const element = h("div", { class: "page" }, heading("No answer"), problem, actions({ "To the map": map }));
  mount(`problem ${message}`, () => ({ element, show: async () => {} }));
}

async function draw(): Promise<void> {
  const { view: name, params } = currentAddress();
  const entry = Object.entries(VIEWS).find(([known]) => known === name)?.[1];
  frame.show(status, entry?.scoped ?? false);
  if (!status) return;
  const { store, runs, services } = status;
  drawing?.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  frame.main.ariaBusy = "true";
  failed = false;
  try {
    if (!entry) throw new ApiError(`There is no view called "${name}".`);
    const view = runs + services === 0 ? mount(`empty ${store}`, () => emptyView(store)) : mount(name, entry.create);
    await view.show(params, createAsk(signal));
  } catch (error) {
    if (signal.aborted) return;
    failed = true;
    showProblem(messageOf(error));
    if (!(error instanceof ApiError)) reportError(error);
  }
  if (signal.aborted) return;
  document.title = `${frame.main.querySelector("h1")?.textContent} · ChaosGraph`;
  frame.main.ariaBusy = "false";
}

/** Draws again when the store has changed, and each hour, in which a pass may have gone stale. */
async function watchStore(): Promise<never> {
  for (let seen = "", lost = false; ; await new Promise((resume) => setTimeout(resume, POLL_MS))) {
    // A slow answer gets to arrive, however often the store is written.
    if (status && (document.hidden || frame.main.ariaBusy === "true")) continue;
    try {
      status = await fetchStatus();
      frame.warn(status.notice);
      const now = JSON.stringify([status, new Date().getUTCHours()]);
      if (now !== seen || (lost && failed)) void draw();
      [seen, lost] = [now, false];
    } catch (error) {
      frame.warn(`${messageOf(error)}${status ? " What is shown may be out of date." : ""}`);
      lost = true;
    }
  }
}

addEventListener("hashchange", draw);
addEventListener("keydown", moveAlongStrip);
void draw();
void watchStore();
