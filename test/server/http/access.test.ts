import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { expect, it } from "vitest";
import { explorerRoutes } from "../../../src/server/explorer/routes.ts";
import { RateLimit } from "../../../src/server/http/access.ts";
import { Tokens } from "../../../src/server/http/tokens.ts";
import { tools } from "../../../src/tools/catalog/index.ts";
import { Workspace } from "../../../src/tools/workspace.ts";
import { chaosgraph } from "../../support/command.ts";
import { drillFiles, drillJournal } from "../../support/drill.ts";
import { connectTo, startHttp } from "../../support/mcp.ts";
import { scratch } from "../../support/scratch.ts";

const [VIEWER, OPERATOR] = ["v-5f0c1d", "o-9b7e2a"];
const entry = (token: string, role: string) => `[[tokens]]\ntoken = "${token}"\nrole = "${role}"\n`;
const CALLERS = { none: undefined, wrong: `${OPERATOR}x`, viewer: VIEWER, operator: OPERATOR };
const rpc = (method: string, params = {}) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });

async function guarded(flags: readonly string[] = []) {
  const folder = scratch({ ...drillFiles, "auth.toml": entry(VIEWER, "viewer") + entry(OPERATOR, "operator") });
  await chaosgraph(folder, ["ingest", "journals"]);
  return startHttp(folder, ["--auth-config", "auth.toml", "--allow-write", "--allow-run", ...flags]);
}

/** With node:http, because fetch will not send another Host. */
async function send(url: URL, path: string, token?: string, body?: string, headers = {}) {
  const sent = request(new URL(path, url), {
    method: body === undefined ? "GET" : "POST",
    agent: false,
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  }).end(body);
  const [response] = await once(sent, "response");
  const text = (await response.toArray()).join("");
  return { status: response.statusCode, headers: response.headers, text };
}

const resultOf = ({ text }) => JSON.parse(text.slice(text.indexOf("{"))).result;

it("answers each route according to the token, and logs each request without a secret", async () => {
  const { url, child, exited } = await guarded();
  const table = [
    ["/health", undefined, [200, 200, 200, 200]],
    ...explorerRoutes(new Workspace()).map(({ method, path }) => [
      path,
      method === "POST" ? "{}" : undefined,
      path.startsWith("/api/") ? [401, 401, 200, 200] : [200, 200, 200, 200],
    ]),
    ["/mcp", rpc("tools/list"), [401, 401, 200, 200]],
    ["/mcp", undefined, [401, 401, 405, 405]],
    ["/api/import/journal", drillJournal(3), [401, 401, 403, 200]],
    [`/${OPERATOR}?token=${OPERATOR}`, undefined, [401, 401, 404, 404]],
  ] as const;
  for (const [path, body, expected] of table) {
    const statuses = [];
    for (const token of Object.values(CALLERS)) {
      const { status, headers } = await send(url, path, token, body);
      if (status === 401) expect(headers["www-authenticate"]).toMatch(/^Bearer/);
      statuses.push(status);
    }
    expect(statuses, path).toEqual(expected);
  }

  child.kill("SIGTERM");
  const { stderr, code } = await exited;
  expect(code).toBe(0);
  expect(stderr.match(/^\d{4}-\S+ 127\.0\.0\.1 \S+ (GET|POST) \S+ \d{3} \d+ms$/gm)).toHaveLength(table.length * 4);
  expect(stderr).toContain("viewer#1 POST /api/import/journal 403");
  expect(stderr).not.toMatch(new RegExp(`${VIEWER}|${OPERATOR}`));
});

it("lets each caller use just the tools of its role, on the server's own store", async () => {
  const { url } = await guarded();
  const call = (token: string | undefined, name: string, args = {}) =>
    send(url, "/mcp", token, rpc("tools/call", { name, arguments: args }));
  const outcome = (reply) =>
    reply.status !== 200
      ? reply.status
      : /viewer's token/.test(reply.text)
        ? "forbidden"
        : resultOf(reply) && "reached";

  expect(new Set(tools.map(({ access }) => access))).toEqual(new Set(["read", "write", "run"]));
  for (const { name, access } of tools) {
    const outcomes = [];
    for (const token of Object.values(CALLERS)) outcomes.push(outcome(await call(token, name)));
    expect(outcomes, name).toEqual([401, 401, access === "read" ? "reached" : "forbidden", "reached"]);
  }
  for (const [token, offered] of [
    [VIEWER, tools.filter(({ access }) => access === "read")],
    [OPERATOR, tools],
  ] as const) {
    const listing = await send(url, "/mcp", token, rpc("tools/list"));
    expect(resultOf(listing).tools.map(({ name }) => name)).toEqual(offered.map(({ name }) => name));
    expect(listing.text).not.toContain("store_path");
    const query = async (store_path: string) =>
      resultOf(await call(token, "tumult_chaosgraph_query", { kind: "journal", store_path }));
    expect((await query(".chaosgraph/graph.duckdb")).content[0].text).toContain("Leave out store_path");
    expect((await query("")).structuredContent.count).toBe(2);
  }
});

it("never connects to a database that a caller names, even without tokens", async () => {
  const { url } = await startHttp(scratch());
  const { call } = await connectTo(url);
  const { text } = await call("tumult_chaosgraph_query", {
    kind: "fault",
    store_path: `postgres://u:hunter2@${url.host}/x`,
  });
  expect(text).toMatch(/^Error: Over HTTP, store_path can name only a file/);
  expect(text).not.toContain("hunter2");
  expect((await send(url, "/api/import/journal", undefined, drillJournal(1))).status).toBe(404);
});

it("with a token, listens beyond loopback and works behind a proxy", async () => {
  const server = await startHttp(scratch(), ["--host", "0.0.0.0"], { env: { CHAOSGRAPH_TOKEN: OPERATOR } });
  const url = new URL(`http://127.0.0.1:${server.url.port}`);
  const origin = "https://chaos.example";
  for (const [headers, status] of [
    [{ host: "chaos.example" }, 200],
    [{ host: "chaos.example", origin }, 200],
    [{ "x-forwarded-host": "chaos.example", origin }, 200],
    [{ "sec-fetch-site": "same-origin", origin }, 200],
    [{ host: "chaos.example", origin: "https://other.example", "sec-fetch-site": "cross-site" }, 403],
    [{ origin: "null" }, 403],
  ] as const) {
    expect((await send(url, "/mcp", OPERATOR, rpc("ping"), headers)).status, JSON.stringify(headers)).toBe(status);
  }
});

it("takes a token of any printable characters, and answers 401 to every other Authorization header", async () => {
  const token = "p@ss:w0rd!";
  const { url } = await startHttp(scratch(), [], { env: { CHAOSGRAPH_TOKEN: token } });
  expect((await send(url, "/api/status", token)).status).toBe(200);
  for (const authorization of ["Bearer", "Bearer p@ss", `Basic ${token}`, token]) {
    const { status, headers } = await send(url, "/api/status", undefined, undefined, { authorization });
    expect([status, headers["www-authenticate"]], authorization).toEqual([401, 'Bearer error="invalid_token"']);
  }
});

it("limits each token's rate apart from the others'", async () => {
  const { url } = await guarded(["--rate-limit", "1"]);
  for (const token of [CALLERS.wrong, VIEWER]) {
    const replies = await Promise.all(Array.from({ length: 30 }, () => send(url, "/mcp", token, rpc("ping"))));
    expect(replies.find(({ status }) => status === 429)?.headers["retry-after"]).toBe("1");
  }
  expect((await send(url, "/mcp", OPERATOR, rpc("ping"))).status).toBe(200);
  expect((await send(url, "/health")).status).toBe(200);
});

it("allows a burst of two seconds, and then the steady rate", () => {
  const limit = new RateLimit(10);
  const allowed = (now: number) =>
    Array.from({ length: 50 }, () => limit.wait("a", now)).filter((wait) => !wait).length;
  expect([allowed(0), allowed(500), allowed(60_000)]).toEqual([20, 5, 20]);
});

it.each([
  ["", "no [[tokens]] entry"],
  ["[[tokens]]\ntoken = hunter2", "line 2 is not valid TOML"],
  [entry("", "viewer"), "the token of [[tokens]] entry 1"],
  [entry("viewer", "hunter2"), "the role of [[tokens]] entry 1"],
  [entry("hunter2", "viewer") + entry("hunter2", "operator"), "entry 2 repeats"],
])("refuses the token file %j without quoting it", (content, problem) => {
  const load = () => Tokens.load(join(scratch({ "auth.toml": content }), "auth.toml"));
  expect(load).toThrow(problem);
  expect(load).not.toThrow("hunter2");
});

it("does not start without its token file", async () => {
  const args = ["mcp", "--transport", "http", "--port", "0", "--auth-config", "none.toml"];
  expect(await chaosgraph(scratch(), args)).toMatchObject({ code: 2, stderr: expect.stringContaining("no such file") });
});
