import { randomUUID } from "node:crypto";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type McpRequestContext, type Server } from "@modelcontextprotocol/server";
import type { Route } from "./http.ts";
import { logDefect } from "./log.ts";
import type { ToolService } from "./service.ts";
import type { Role } from "./tokens.ts";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const SESSION = "mcp-session-id";

/**
 * Streamable HTTP. Each request gets a server of its own, so nothing is kept between calls. Clients of the 2025
 * protocol cancel a call in a second request; they get a session id only so that the two can be matched.
 */
export function mcpRoute(service: ToolService): Route {
  const handlers = { viewer: handlerFor(service, "viewer"), operator: handlerFor(service, "operator") };
  return {
    path: "/mcp",
    method: "POST",
    handle: (request, response, role = "viewer") => {
      // Later protocols have no sessions, and name the method in a header.
      if (!request.headers[SESSION] && !request.headers["mcp-method"]) response.setHeader(SESSION, randomUUID());
      return handlers[role](request, response);
    },
  };
}

function handlerFor(service: ToolService, role: Role): ReturnType<typeof toNodeHandler> {
  const calls = new Map<string, Server>();

  function createServer({ era, requestInfo }: McpRequestContext): Server {
    const session = requestInfo?.headers.get(SESSION);
    if (era === "modern" || !session) return service.createServer(role);
    const server = service.createServer(role, (id, ended) => {
      calls.set(`${session} ${id}`, server);
      void ended.then(() => calls.delete(`${session} ${id}`));
    });
    server.setNotificationHandler("notifications/cancelled", ({ params }) =>
      calls.get(`${session} ${params.requestId}`)?.close(),
    );
    return server;
  }

  const limit = { maxRequestBodySize: MAX_BODY_BYTES };
  return toNodeHandler(createMcpHandler(createServer, limit), { ...limit, onerror: logDefect });
}
