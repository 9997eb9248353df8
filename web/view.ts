import type { Ask } from "./api.ts";

/** One view of the page, which lives for as long as the address stays on it. */
export interface PageView {
  readonly element: HTMLElement;
  /** Called when the address or the store changes. */
  show(params: URLSearchParams, ask: Ask): Promise<void>;
  close?(): void;
}
