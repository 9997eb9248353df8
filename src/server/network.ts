import type { Workspace } from "../tools/workspace.ts";
import type { AccessOptions } from "./access.ts";
import { explorerRoutes } from "./explorer.ts";
import { type ListenAddress, serveHttp } from "./http.ts";
import { Importer } from "./import/importer.ts";
import { importRoute } from "./import/route.ts";
import { mcpRoute } from "./mcp-route.ts";
import type { ToolService } from "./service.ts";

export interface NetworkOptions extends ListenAddress, AccessOptions {
  readonly allowWrite: boolean;
}

/** The one HTTP server: MCP, the explorer, and imports if it may write. */
export async function serveOverHttp(
  service: ToolService,
  workspace: Workspace,
  options: NetworkOptions,
  stop: AbortSignal,
): Promise<void> {
  const importer = new Importer(workspace);
  const routes = [
    mcpRoute(service),
    ...explorerRoutes(workspace),
    ...(options.allowWrite ? [importRoute(importer)] : []),
  ];
  await serveHttp(routes, options, stop, { ...options, logRequests: true });
  await importer.idle();
}
