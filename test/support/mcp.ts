import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { isolatedEnv, type Launch, MAIN, start } from "./command.ts";

export interface Connection extends Launch {
  readonly transport?: "stdio" | "http";
  /** The 2.x SDK speaks the 2025 protocol unless it is told otherwise. */
  readonly sdk?: "1.x" | "2.x" | "2.x on the 2026 protocol";
  /** Flags for `chaosgraph mcp`. */
  readonly flags?: readonly string[];
}

export const EVERY_CLIENT = (["1.x", "2.x", "2.x on the 2026 protocol"] as const).flatMap((sdk) =>
  (["stdio", "http"] as const).map((transport) => ({ sdk, transport })),
);

/** Starts `chaosgraph mcp` over HTTP on a free port. */
export async function startHttp(folder: string, flags: readonly string[] = [], launch: Launch = {}) {
  const server = start(folder, ["mcp", "--transport", "http", "--port", "0", ...flags], launch);
  const [, address] = await server.printed("stderr", /Listening on (\S+)\n/);
  return { ...server, url: new URL(address) };
}

/** Starts a server in `folder`, which is also its home, and connects a real client. Both end with the test. */
export async function connect(folder: string, connection: Connection = {}) {
  const { transport = "stdio", sdk = "2.x", flags = [], env, main = MAIN } = connection;
  if (transport === "http") return connectTo((await startHttp(folder, flags, connection)).url, sdk);
  const command = {
    command: process.execPath,
    args: [main, "mcp", ...flags],
    cwd: folder,
    env: isolatedEnv(folder, env),
  };
  return open(sdk, sdk === "1.x" ? new StdioTransportV1(command) : new StdioClientTransport(command));
}

/** Connects a client to a server that is already listening. */
export function connectTo(url: URL, sdk: Connection["sdk"] = "2.x") {
  return open(sdk, sdk === "1.x" ? new HttpTransportV1(url) : new StreamableHTTPClientTransport(url));
}

async function open(sdk: Connection["sdk"], transport) {
  const info = { name: "chaosgraph-test", version: "0" };
  const negotiation = sdk === "2.x" ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  const client = sdk === "1.x" ? new ClientV1(info) : new Client(info, negotiation);
  await client.connect(transport);
  onTestFinished(() => client.close());
  // Once it has the list, a client checks every result against the tool's output schema.
  const { tools } = await client.listTools();

  /** `options` may hold `signal` and `onprogress`. */
  async function call(name: string, args: Record<string, unknown> = {}, options = {}) {
    const params = { name, arguments: args };
    const answer = await (sdk === "1.x"
      ? client.callTool(params, undefined, options)
      : client.callTool(params, options));
    return {
      text: answer.content[0].text as string,
      result: answer.structuredContent,
      isError: answer.isError ?? false,
    };
  }
  return { client, tools, call };
}
