import { DuckDBInstance } from "@duckdb/node-api";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

// The obvious design: open the store and walk the per-run edges on every call.

const NEIGHBORS = `
  WITH RECURSIVE followed AS (SELECT src, rel, dst FROM graph_edges WHERE rel IN ('injects', 'targets')),
  reached (id, depth) AS (
    SELECT $1::TEXT, 0
    UNION
    SELECT CASE WHEN src = id THEN dst ELSE src END, depth + 1
    FROM reached JOIN (SELECT src AS id, * FROM followed UNION ALL SELECT dst, * FROM followed) USING (id)
    WHERE depth < 1)
  SELECT DISTINCT src, rel, dst FROM followed
  WHERE src IN (SELECT id FROM reached) AND dst IN (SELECT id FROM reached)`;

serveStdio(() => {
  const server = new McpServer({ name: "plain", version: "0" });
  server.registerTool("neighbors", { inputSchema: z.object({ node_id: z.string() }) }, async ({ node_id }) => {
    const instance = await DuckDBInstance.create(process.argv[2], { access_mode: "READ_ONLY" });
    const connection = await instance.connect();
    const edges = (await connection.runAndReadAll(NEIGHBORS, [node_id])).getRowObjectsJson();
    connection.closeSync();
    instance.closeSync();
    return { content: [{ type: "text", text: JSON.stringify({ edges }) }], structuredContent: { edges } };
  });
  return server;
});
