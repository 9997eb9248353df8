import type { WriteStream } from "node:tty";
import type { Progress } from "../base/progress.ts";
import { oneLine, shorten } from "../base/text.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 80;
const ERASE_LINE = "\r\u001b[K";

/** One line that redraws itself on a terminal. Anywhere else it writes nothing. */
export function progressBar(stream: WriteStream): { onProgress: (progress: Progress) => void; clear: () => void } {
  let last: { readonly at: number; readonly message: string | undefined } | undefined;
  const onProgress = (progress: Progress): void => {
    if (!stream.isTTY || process.env.TERM === "dumb") return;
    const at = performance.now();
    // A new message is never skipped: it may stand for minutes.
    if (last && last.message === progress.message && at - last.at < REDRAW_MS) return;
    last = { at, message: progress.message };
    stream.write(ERASE_LINE + shorten(draw(progress), (stream.columns || 80) - 1));
  };
  return { onProgress, clear: () => last && stream.write(ERASE_LINE) };
}

function draw({ done, total, message = "" }: Progress): string {
  if (!total) return `${done} ${oneLine(message)}`;
  const filled = Math.round(BAR_WIDTH * Math.min(done / total, 1));
  return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${done}/${total} ${oneLine(message)}`;
}
