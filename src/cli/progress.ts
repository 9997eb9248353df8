import type { WriteStream } from "node:tty";
import type { Progress } from "../base/progress.ts";
import { oneLine, shorten } from "../base/text.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 80;
const ERASE_LINE = "\r\u001b[K";

/** One line that redraws itself on a terminal. Anywhere else it writes nothing. */
export class ProgressBar {
  readonly #stream: WriteStream;
  #last: { readonly at: number; readonly message: string | undefined } | undefined;

  constructor(stream: WriteStream) {
    this.#stream = stream;
  }

  show(progress: Progress): void {
    if (!this.#stream.isTTY || process.env.TERM === "dumb") return;
    const at = performance.now();
    // A new message is never skipped: it may stand for minutes.
    if (this.#last && this.#last.message === progress.message && at - this.#last.at < REDRAW_MS) return;
    this.#last = { at, message: progress.message };
    this.#stream.write(ERASE_LINE + shorten(draw(progress), (this.#stream.columns || 80) - 1));
  }

  clear(): void {
    if (this.#last) this.#stream.write(ERASE_LINE);
    this.#last = undefined;
  }
}

function draw({ done, total, message = "" }: Progress): string {
  if (!total) return `${done} ${oneLine(message)}`;
  const filled = Math.round(BAR_WIDTH * Math.min(done / total, 1));
  return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${done}/${total} ${oneLine(message)}`;
}
