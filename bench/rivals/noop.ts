import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

// The floor: what a call costs on this SDK when the tool does nothing.
serveStdio(() => {
  const server = new McpServer({ name: "noop", version: "0" });
  server.registerTool("noop", {}, () => ({ content: [{ type: "text", text: "" }] }));
  return server;
});
