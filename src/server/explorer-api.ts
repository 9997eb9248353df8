import type { IncomingMessage } from "node:http";
import { ChaosGraphError } from "../base/errors.ts";
import { StoreMissingError } from "../store/store.ts";
import { questions } from "../tools/catalog/index.ts";
import { callTool, type Tool } from "../tools/tool.ts";
import type { Workspace } from "../tools/workspace.ts";
import { countRuns } from "../view/series.ts";
import { type Route, sendJson } from "./http.ts";

const MAX_BODY_BYTES = 256 * 1024;

/** As in MCP, a question that has no answer is still a sound request, so both come with status 200. */
export type ApiReply<Result> = { readonly result: Result } | { readonly error: string };

/** What the page polls. It asks its questions again whenever any of this changes. */
export interface StoreStatus {
  readonly store: string;
  /** Null while the store does not exist. */
  readonly stamp: string | null;
  readonly runs: number;
  readonly services: number;
  readonly environments: readonly string[];
  readonly notice?: string;
}

export function apiRoutes(workspace: Workspace): Route[] {
  const status: Route = {
    method: "GET",
    path: "/api/status",
    handle: async (_request, response) => sendJson(response, 200, await replyWith(statusOf(workspace))),
  };
  return [status, ...Object.entries(questions).map(([name, tool]) => questionRoute(name, tool, workspace))];
}

function questionRoute(name: string, tool: Tool, workspace: Workspace): Route {
  return {
    method: "POST",
    path: `/api/${name.replaceAll(" ", "/")}`,
    async handle(request, response) {
      const body = await bodyOf(request);
      if (body === undefined) return sendJson(response, 413, { error: `Send at most ${MAX_BODY_BYTES} bytes.` });
      const args = objectIn(body);
      if (!args) return sendJson(response, 400, { error: "Send the arguments as one JSON object." });
      if ("store_path" in args) {
        return sendJson(response, 400, { error: "The explorer shows one store. Leave store_path out." });
      }

      const left = new AbortController();
      response.on("close", () => response.writableEnded || left.abort());
      const answer = callTool(tool, args, workspace, { signal: left.signal }).then(({ result }) => result);
      try {
        sendJson(response, 200, await replyWith(answer));
      } catch (error) {
        if (!left.signal.aborted) throw error;
      }
    },
  };
}

async function replyWith<Result>(work: Promise<Result>): Promise<ApiReply<Result>> {
  try {
    return { result: await work };
  } catch (error) {
    if (error instanceof ChaosGraphError) return { error: error.message };
    throw error;
  }
}

async function statusOf(workspace: Workspace): Promise<StoreStatus> {
  const call = workspace.begin();
  const { store } = call.view();
  // Taken first: a write that slips in after it shows as a change at the next poll.
  const stamp = (await store.stamp()) ?? null;
  try {
    const graph = await call.graph();
    return {
      store: store.name,
      stamp,
      runs: countRuns(graph.series),
      services: graph.ofKind("service").length,
      environments: [...new Set(graph.series.flatMap(({ outline }) => outline.environment ?? []))].sort(),
      notice: call.notices[0],
    };
  } catch (error) {
    if (!(error instanceof StoreMissingError)) throw error;
    return { store: store.name, stamp: null, runs: 0, services: 0, environments: [] };
  }
}

/** Undefined if it is too long, or was cut off. What is past the limit is read and dropped, so that the reply arrives. */
function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks).toString()));
    request.on("error", () => resolve(undefined));
  });
}

function objectIn(body: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(body);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? { ...value } : undefined;
  } catch {
    return undefined;
  }
}
