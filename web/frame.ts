import { oneLine } from "../src/base/text.ts";
import type { StoreStatus } from "../src/server/explorer-api.ts";
import { addressOf, currentAddress, currentAddressWith, currentScope, type ViewName } from "./address.ts";
import { fill, h } from "./dom.ts";
import { count, text } from "./parts.ts";

const TABS: readonly (readonly [ViewName, string])[] = [
  ["map", "Map"],
  ["coverage", "Coverage"],
  ["history", "History"],
  ["compliance", "Compliance"],
  ["cypher", "Cypher"],
];
const TYPING_MS = 150;

/** What surrounds every view: the tabs, search, the scope, and word of the store. */
export class Frame {
  readonly main = h("main", { tabindex: -1 });
  readonly #tabs = h("nav", { "aria-label": "Views" });
  readonly #search = h("input", { type: "search", placeholder: "Search ( / )", "aria-label": "Search" });
  readonly #environment = h("select", { "aria-label": "Environment" });
  readonly #asOf = h("input", { type: "date", min: "1970-01-01", max: "9999-12-31" });
  readonly #scope = h("div", { class: "scope" }, this.#environment, h("label", {}, "As of", this.#asOf));
  readonly #store = h("span", { class: "store", role: "status" });
  readonly #banner = h("div", { class: "banner", role: "alert" });

  constructor(parent: HTMLElement) {
    const brand = h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "ChaosGraph");
    const search = h("form", { role: "search" }, this.#search);
    parent.append(
      h("header", { class: "bar" }, brand, this.#tabs, search, this.#scope, this.#store),
      this.#banner,
      this.main,
    );

    let typing: number | undefined;
    this.#search.addEventListener("input", () => {
      clearTimeout(typing);
      typing = window.setTimeout(() => this.#goToSearch(), TYPING_MS);
    });
    search.addEventListener("submit", (event) => {
      event.preventDefault();
      clearTimeout(typing);
      this.#goToSearch();
      this.main.focus();
    });
    this.#environment.addEventListener("change", () =>
      location.assign(currentAddressWith({ environment: this.#environment.value })),
    );
    this.#asOf.addEventListener("change", () => {
      // While a year is being typed, the field passes through the years 2, 20 and 202.
      if (this.#asOf.validity.valid) location.assign(currentAddressWith({ as_of: this.#asOf.value }));
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || (event.target instanceof Element && event.target.matches("input, textarea"))) return;
      event.preventDefault();
      this.#search.focus();
      this.#search.select();
    });
  }

  /** `scoped` says whether the view heeds the environment and the date. */
  show(status: StoreStatus | undefined, scoped: boolean): void {
    const { view, params } = currentAddress();
    const { environment, as_of } = currentScope();
    fill(
      this.#tabs,
      TABS.map(([name, label]) => h("a", { href: addressOf(name), "aria-current": name === view && "page" }, label)),
    );
    const environments = [...new Set([...(status?.environments ?? []), ...(environment ? [environment] : [])])];
    fill(
      this.#environment,
      h("option", { value: "" }, "All environments"),
      environments.map((name) => h("option", { value: name }, oneLine(name))),
    );
    this.#environment.value = environment ?? "";
    this.#environment.hidden = environments.length === 0;
    this.#scope.hidden = !scoped;
    if (document.activeElement !== this.#asOf) this.#asOf.value = as_of?.match(/^\d{4}-\d\d-\d\d/)?.[0] ?? "";
    if (document.activeElement !== this.#search) this.#search.value = (view === "search" && params.get("q")) || "";
    fill(this.#store, status && count(status.runs, "run"));
    this.#store.title = status?.store ?? "";
  }

  warn(message: string | undefined): void {
    fill(this.#banner, message && text(message));
  }

  #goToSearch(): void {
    const address = addressOf("search", { q: this.#search.value });
    // Each letter typed is not a step for the Back button.
    if (currentAddress().view === "search") location.replace(address);
    else location.assign(address);
  }
}
