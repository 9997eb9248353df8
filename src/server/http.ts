import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { ChaosGraphError, codeOf, messageOf, UsageError } from "../base/errors.ts";
import { AccessControl, type AccessOptions, Refusal } from "./access.ts";
import { log, logDefect } from "./log.ts";
import { isLoopbackHost } from "./loopback.ts";
import type { Caller, Role } from "./tokens.ts";
import { VERSION } from "./version.ts";

export interface Route {
  /** A `GET` route answers `HEAD` too. */
  readonly method: "GET" | "POST";
  readonly path: string;
  /** Needs no token, so it must show nothing of the store. */
  readonly open?: true;
  /** A route that reads a body sets its own limit on it. */
  handle(request: IncomingMessage, response: ServerResponse, role?: Role): void | Promise<void>;
}

export interface ListenAddress {
  readonly host: string;
  readonly port: number;
}

export interface ServerOptions extends AccessOptions {
  readonly logRequests?: boolean;
}

/** How long requests in flight may take to finish once the server is told to stop. */
const GRACE_MS = 2000;
/** Longer than the minute for which proxies keep an idle connection, so that they never reuse one as it closes. */
const KEEP_ALIVE_MS = 75_000;

const health: Route = {
  method: "GET",
  path: "/health",
  open: true,
  handle: (_request, response) => sendJson(response, 200, { status: "ok", version: VERSION }),
};

/** Serves `routes` and `/health` until `stop` aborts. It prints the address of the first route. */
export async function serveHttp(
  routes: readonly Route[],
  address: ListenAddress,
  stop: AbortSignal,
  options: ServerOptions = {},
): Promise<void> {
  if (!options.tokens && !isLoopbackHost(address.host)) {
    throw new UsageError(
      `--host must be a loopback address such as 127.0.0.1, and "${address.host}" is not one. ` +
        "To serve other machines, run chaosgraph mcp --transport http with --auth-config or CHAOSGRAPH_TOKEN.",
    );
  }
  const all = [...routes, health];
  const gate = new AccessControl(options);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, async (request, response) => {
    const path = request.url?.split("?")[0];
    const here = all.filter((route) => route.path === path);
    const caller = gate.identify(request);
    if (options.logRequests) logWhenDone(request, response, here[0]?.path, caller);
    response.on("close", () => stop.aborted && server.closeIdleConnections());
    response.setHeader("x-content-type-options", "nosniff");
    try {
      const route = here.find(({ method }) => method === (request.method === "HEAD" ? "GET" : request.method));
      gate.admit(request, caller, route?.open ?? false);
      if (route) return await route.handle(request, response, caller?.role);
      if (here.length === 0) throw new Refusal(404, `Nothing is here. Try ${all[0]?.path}.`);
      const allow = here.map(({ method }) => method).join(", ");
      throw new Refusal(405, `${path} takes ${allow}.`, { allow });
    } catch (error) {
      sendFailure(response, error);
    }
  });
  log(`Listening on ${await listen(server, address)}${all[0]?.path}`);

  if (!stop.aborted) await once(stop, "abort");
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await once(server.close(), "close");
  clearTimeout(deadline);
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendFailure(response: ServerResponse, error: unknown): void {
  if (!(error instanceof Refusal)) logDefect(error);
  if (response.headersSent) return void response.destroy();
  const { status, message, headers } =
    error instanceof Refusal ? error : new Refusal(500, "ChaosGraph failed unexpectedly. Its log has the cause.");
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  sendJson(response, status, { error: message });
}

/** Logs no text of the caller's, neither a query nor an unknown path: a misplaced token may be in either. */
function logWhenDone(request: IncomingMessage, response: ServerResponse, path = "-", caller?: Caller): void {
  const [began, peer] = [performance.now(), request.socket.remoteAddress];
  response.on("close", () => {
    const status = response.writableFinished ? response.statusCode : "aborted";
    const took = `${Math.round(performance.now() - began)}ms`;
    log([new Date().toISOString(), peer, caller?.name ?? "-", request.method, path, status, took].join(" "));
  });
}

async function listen(server: Server, { host, port }: ListenAddress): Promise<string> {
  try {
    await once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening");
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new ChaosGraphError(`Cannot listen on port ${port} of ${host}: ${cause}. Choose another with --port.`);
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}
