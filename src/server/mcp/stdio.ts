import { Console } from "node:console";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { shorten } from "../../base/text.ts";
import { logError } from "../log.ts";
import type { ToolService } from "./service.ts";

/** Serves until the client goes away or `stop` aborts. Either one aborts the calls in flight. */
export async function serveOverStdio(service: ToolService, stop: AbortSignal): Promise<void> {
  if (stop.aborted) return;
  // One stray line on stdout, from any dependency, would disconnect the client.
  globalThis.console = new Console(process.stderr);

  const transport = new StdioServerTransport();
  const connection = serveStdio(() => service.createServer(), {
    transport,
    onerror: (error) => logError(shorten(error.message, 300)),
  });
  await new Promise<void>((resolve) => {
    const tearDown = transport.onclose;
    transport.onclose = (): void => {
      tearDown?.();
      resolve();
    };
    stop.addEventListener("abort", () => resolve());
  });
  await connection.close();
  process.stdin.destroy();
}
