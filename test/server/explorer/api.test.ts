import { once } from "node:events";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { expect, it } from "vitest";
import { explorerRoutes } from "../../../src/server/explorer/routes.ts";
import { createApp } from "../../../src/server/http/app.ts";
import { Tokens } from "../../../src/server/http/tokens.ts";
import { mcpRoute } from "../../../src/server/mcp/route.ts";
import { ToolService } from "../../../src/server/mcp/service.ts";
import { keepNote } from "../../../src/tools/catalog/note.ts";
import { whenDone } from "../../support/lifetime.ts";
import { writeFiles } from "../../support/scratch.ts";
import { manyRuns, testStore } from "../../support/test-store.ts";

const TOKENS = `tokens = [
  { token = "see", role = "viewer" },
  { token = "named", role = "operator", name = "release pipeline" },
  { token = "plain", role = "operator" },
]`;

async function listen(routes, tokens?) {
  const server = serve({
    fetch: createApp(routes, { tokens }).fetch,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  whenDone(() => void server.close());
  await once(server, "listening");
  return (path, token, body?, headers = {}) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
    });
}

it("lets only operators keep notes, signs them with the token's name, and gives a viewer the report", async () => {
  const { add, folder, workspace } = testStore();
  const runs = manyRuns(1, () => "deviated");
  await add({ title: "The db pauses", faults: ["sh docker pause db"] }, runs);
  writeFiles(folder, { "tokens.toml": TOKENS });
  const mcp = mcpRoute(new ToolService([keepNote], workspace, { textOnly: false }));
  const team = await listen([mcp, ...explorerRoutes(workspace, true)], Tokens.load(join(folder, "tokens.toml")));
  const writable = await listen(explorerRoutes(workspace, true));
  const readOnly = await listen(explorerRoutes(workspace));
  const result = async (reply) => (await (await reply).json()).result;
  const note = { node_id: runs[0].id, text: "The rig was down" };

  const statuses = [
    team("/api/status", "see"),
    team("/api/status", "named"),
    writable("/api/status"),
    readOnly("/api/status"),
  ];
  expect((await Promise.all(statuses.map(result))).map(({ can_write }) => can_write)).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect((await team("/api/note", "see", note)).status).toBe(403);
  expect((await readOnly("/api/note", "", note)).status).toBe(404);
  expect((await writable("/api/note", "", note, { origin: "https://other.example" })).status).toBe(403);
  expect((await result(team("/api/note", "named", note))).note.by).toBe("release pipeline");
  expect((await result(team("/api/note", "plain", note))).note.by).toBe("operator#3");

  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: keepNote.name, arguments: note } };
  expect(await (await team("/mcp", "named", call)).text()).toContain('"by":"release pipeline"');
  expect(await (await team("/mcp", "see", call)).text()).toContain("A viewer's token cannot call");

  const report = await team("/api/report?max_age_days=36500&since=2026-01-01", "see");
  expect(report.headers.get("content-disposition")).toMatch(/^attachment/);
  expect(await report.text()).toMatch(/<h2>Changes<.*The db pauses/s);
  for (const name of ["owner", "tier"]) {
    expect(await (await team(`/api/report?${name}=nobody`, "see")).text()).toContain(`Unknown ${name}`);
  }
  for (const query of ["enviroment=prod", "store_path=other.duckdb", "as_of=never", "since=never"]) {
    expect((await team(`/api/report?${query}`, "see")).status, query).toBe(400);
  }
});
