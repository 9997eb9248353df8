import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  type RequestId,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ChaosGraphError, messageOf } from "../model/errors.ts";
import { oneLine } from "../model/text.ts";
import { callTool, type Progress, type Tool } from "../tools/tool.ts";
import type { Workspace } from "../tools/workspace.ts";
import { instructionsFor, listTool } from "./listing.ts";
import { logDefect } from "./log.ts";
import { VERSION } from "./version.ts";

export interface ServiceOptions {
  readonly textOnly: boolean;
}

/** Told of each call as it starts, with a promise that resolves when it ends. */
export type CallObserver = (id: RequestId, ended: Promise<unknown>) => void;

/** The tools as MCP offers them, whatever the transport. */
export class ToolService {
  readonly #tools: readonly Tool[];
  readonly #workspace: Workspace;
  readonly #textOnly: boolean;
  readonly #instructions: string;
  readonly #running = new Set<Promise<CallToolResult>>();
  #listing: ListedTool[] | undefined;

  constructor(tools: readonly Tool[], workspace: Workspace, { textOnly }: ServiceOptions) {
    this.#tools = tools;
    this.#workspace = workspace;
    this.#textOnly = textOnly;
    this.#instructions = instructionsFor(tools);
  }

  /**
   * A server for one stdio connection or one HTTP request. It is the SDK's low-level one, because the other would
   * check each call a second time and word its errors in its own way.
   */
  createServer(observe?: CallObserver): Server {
    const server = new Server(
      { name: "chaosgraph", title: "ChaosGraph", version: VERSION },
      { capabilities: { tools: {} }, instructions: this.#instructions },
    );
    server.setRequestHandler("tools/list", () => {
      this.#listing ??= this.#tools.map((tool) => listTool(tool, this.#textOnly));
      return { tools: this.#listing };
    });
    server.setRequestHandler("tools/call", ({ params }, context) => {
      const call = this.#call(this.#find(params.name), params.arguments ?? {}, context);
      this.#running.add(call);
      observe?.(context.mcpReq.id, call);
      return call.finally(() => this.#running.delete(call));
    });
    return server;
  }

  /** Resolves when the calls now running have ended. An aborted run still has its rollbacks to do. */
  async idle(): Promise<void> {
    await Promise.all(this.#running);
  }

  #find(name: string): Tool {
    const tool = this.#tools.find((candidate) => candidate.name === name);
    if (tool) return tool;
    const names = this.#tools.map((known) => known.name).join(", ");
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `Unknown tool "${oneLine(name)}". This server offers ${names}. Tools that write or run need --allow-write or --allow-run.`,
    );
  }

  async #call(tool: Tool, args: Record<string, unknown>, context: ServerContext): Promise<CallToolResult> {
    const { signal } = context.mcpReq;
    try {
      const { result, text } = await callTool(tool, args, this.#workspace, { signal, onProgress: notifier(context) });
      const content = [{ type: "text" as const, text }];
      return this.#textOnly ? { content } : { content, structuredContent: result };
    } catch (error) {
      const expected = error instanceof ChaosGraphError || signal.aborted;
      if (!expected) logDefect(error);
      const message = expected ? messageOf(error) : `ChaosGraph failed unexpectedly: ${messageOf(error)}`;
      return { content: [{ type: "text", text: `Error: ${oneLine(message)}` }], isError: true };
    }
  }
}

function notifier({ mcpReq }: ServerContext): ((progress: Progress) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let sent = -1;
  return ({ done, total, message }) => {
    // The protocol wants each notification to be further along than the last.
    if (done <= sent) return;
    sent = done;
    const params = { progressToken, progress: done, total, message: message && oneLine(message) };
    // A client that has gone away shows as an aborted call.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}
