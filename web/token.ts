import { h } from "./dom.ts";

/** By path, since one proxy may front several servers. */
const KEY = `chaosgraph token ${location.pathname}`;

let asking: Promise<void> | undefined;

export function savedToken(): string | null {
  return sessionStorage.getItem(KEY);
}

/** Resolves once a token has been given. All the requests that need one share the question. */
export function askForToken(refused: boolean): Promise<void> {
  asking ??= new Promise((resolve) => {
    // A header can hold nothing but printable ASCII.
    const input = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
    const form = h(
      "form",
      {},
      h("h1", { id: "token-title" }, "This server needs a token"),
      refused && h("p", { class: "problem", role: "alert" }, "That token was refused."),
      h("label", {}, "Token", input),
      h("p", { class: "muted" }, "It is kept until this tab is closed."),
      h("button", { class: "primary" }, "Continue"),
    );
    const dialog = h("dialog", { "aria-labelledby": "token-title" }, form);
    dialog.addEventListener("close", () => dialog.isConnected && dialog.showModal());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      sessionStorage.setItem(KEY, input.value.trim());
      dialog.remove();
      asking = undefined;
      resolve();
    });
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
