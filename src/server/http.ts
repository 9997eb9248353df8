import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { ChaosGraphError, codeOf, messageOf, UsageError } from "../model/errors.ts";
import { log, logDefect } from "./log.ts";
import { foreignRequest, isLoopback } from "./loopback.ts";
import { VERSION } from "./version.ts";

export interface Route {
  /** A `GET` route answers `HEAD` too. */
  readonly method: "GET" | "POST";
  readonly path: string;
  /** Needs no token, so it must show nothing of the store. */
  readonly open?: true;
  /** A route that reads a body sets its own limit on it. */
  handle(request: IncomingMessage, response: ServerResponse): void | Promise<void>;
}

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** How long requests in flight may take to finish once the server is told to stop. */
const GRACE_MS = 2000;

const health: Route = {
  method: "GET",
  path: "/health",
  handle: (_request, response) => sendJson(response, 200, { status: "ok", version: VERSION }),
};

/** Serves `routes` and `/health` until `stop` aborts. It prints the address of the first route. */
export async function serveHttp(routes: readonly Route[], address: Address, stop: AbortSignal): Promise<void> {
  const all = [...routes, health];
  const server = createServer((request, response) => {
    response.on("close", () => stop.aborted && server.closeIdleConnections());
    dispatch(all, request, response).catch((error: unknown) => {
      logDefect(error);
      if (response.headersSent) response.destroy();
      else sendJson(response, 500, { error: "ChaosGraph failed unexpectedly. Its log has the cause." });
    });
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

async function dispatch(routes: readonly Route[], request: IncomingMessage, response: ServerResponse): Promise<void> {
  response.setHeader("x-content-type-options", "nosniff");
  const refusal = foreignRequest(request.headers);
  if (refusal) return sendJson(response, 403, { error: refusal });

  const path = request.url?.split("?")[0];
  const here = routes.filter((route) => route.path === path);
  if (here.length === 0) return sendJson(response, 404, { error: `Nothing is here. Try ${routes[0]?.path}.` });

  const route = here.find(({ method }) => method === (request.method === "HEAD" ? "GET" : request.method));
  if (route) return route.handle(request, response);
  const methods = here.map(({ method }) => method).join(", ");
  response.setHeader("allow", methods);
  sendJson(response, 405, { error: `${path} takes ${methods}.` });
}

async function listen(server: Server, { host, port }: Address): Promise<string> {
  if (!isLoopback(host)) {
    throw new UsageError(`--host must be a loopback address such as 127.0.0.1, and "${host}" is not one.`);
  }
  try {
    await once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening");
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new ChaosGraphError(`Cannot listen on port ${port} of ${host}: ${cause}. Choose another with --port.`);
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
}
