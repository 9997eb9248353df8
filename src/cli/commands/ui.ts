import type { Command } from "commander";
import { type Workspace, withWorkspace } from "../../tools/workspace.ts";
import { portFlag, storeFlag } from "../flags.ts";
import { stopSignal } from "../signals.ts";

interface UiFlags {
  readonly store?: string;
  readonly port?: number;
  readonly allowWrite?: true;
}

const DEFAULT_PORT = 3101;

export function addUiCommand(program: Command): void {
  program
    .command("ui")
    .description("Serve the explorer, a web page for this machine only, and print its address")
    .addOption(storeFlag("The store to show"))
    .addOption(portFlag("The port to listen on", DEFAULT_PORT))
    .option("--allow-write", "Let the page keep notes and void runs")
    .action(({ store, ...flags }: UiFlags) => withWorkspace({ store }, (workspace) => serve(workspace, flags)));
}

async function serve(workspace: Workspace, { port = DEFAULT_PORT, allowWrite }: UiFlags): Promise<void> {
  const stop = stopSignal();
  void workspace.warm();
  const { serveHttp } = await import("../../server/http/serve.ts");
  const { explorerRoutes } = await import("../../server/explorer/routes.ts");
  await serveHttp(explorerRoutes(workspace, allowWrite), { host: "127.0.0.1", port }, stop);
}
