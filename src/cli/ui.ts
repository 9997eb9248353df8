import type { Command } from "commander";
import { Workspace } from "../tools/workspace.ts";
import { storeFlag } from "./flags.ts";
import { parsePort } from "./port.ts";
import { stopSignal } from "./signals.ts";

interface UiFlags {
  readonly store?: string;
  readonly port?: number;
}

const DEFAULT_PORT = 3101;

export function addUiCommand(program: Command): void {
  program
    .command("ui")
    .description("Serve the explorer, a web page for this machine only, and print its address")
    .addOption(storeFlag("The store to show"))
    .option("--port <n>", `The port to listen on; 0 takes a free one (default: ${DEFAULT_PORT})`, parsePort)
    .action((flags: UiFlags) => serve(flags));
}

async function serve({ store, port = DEFAULT_PORT }: UiFlags): Promise<void> {
  const workspace = new Workspace({ store });
  const stop = stopSignal();
  void workspace.warm();
  try {
    const [{ serveHttp }, { explorerRoutes }] = await Promise.all([
      import("../server/http.ts"),
      import("../server/explorer.ts"),
    ]);
    await serveHttp(explorerRoutes(workspace), { host: "127.0.0.1", port }, stop);
  } finally {
    await workspace.close();
  }
}
