import { randomUUID } from "node:crypto";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type McpRequestContext, type Server } from "@modelcontextprotocol/server";
import type { Route } from "../http/route.ts";
import type { Caller } from "../http/tokens.ts";
import { logDefect } from "../log.ts";
import type { ToolService } from "./service.ts";

type Handler = ReturnType<typeof toNodeHandler>;

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const SESSION = "mcp-session-id";

/**
 * Streamable HTTP. Each request gets a server of its own, so nothing is kept between calls. Clients of the 2025
 * protocol cancel a call in a second request; they get a session id only so that the two can be matched.
 */
export function mcpRoute(service: ToolService): Route {
  // One for each configured token. A handler knows its calls in flight, so none may be dropped.
  const handlers = new Map<Caller, Handler>();
  return {
    path: "/mcp",
    method: "POST",
    // The SDK reads the body and limits it, because its refusals must be JSON-RPC errors.
    async handle({ env: { incoming, outgoing }, var: { caller } }) {
      if (!caller) throw new Error("/mcp was reached without a caller.");
      // Later protocols have no sessions, and name the method in a header.
      if (!incoming.headers[SESSION] && !incoming.headers["mcp-method"]) outgoing.setHeader(SESSION, randomUUID());
      const handler = handlers.get(caller) ?? handlerFor(service, caller);
      handlers.set(caller, handler);
      await handler(incoming, outgoing);
      return RESPONSE_ALREADY_SENT;
    },
  };
}

function handlerFor(service: ToolService, caller: Caller): Handler {
  const calls = new Map<string, Server>();

  function createServer({ era, requestInfo }: McpRequestContext): Server {
    const session = requestInfo?.headers.get(SESSION);
    if (era === "modern" || !session) return service.createServer(caller);
    const server = service.createServer(caller, (id, ended) => {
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
