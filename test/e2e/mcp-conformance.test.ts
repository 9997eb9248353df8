import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { startHttp } from "../support/mcp.ts";
import { scratch } from "../support/scratch.ts";

const SUITE = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/conformance/dist/index.js", import.meta.url),
);
const NODE = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : process.env.CHAOSGRAPH_TEST_NODE22;

// The others need a capability that we do not advertise, or a tool written for the suite.
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

if (!NODE) console.warn("Skipping the MCP conformance suite: it needs Node 22. Name one in CHAOSGRAPH_TEST_NODE22.");

it.skipIf(!NODE).each(SCENARIOS)("passes the conformance scenario %s", async (scenario) => {
  const folder = scratch();
  const { url } = await startHttp(folder, ["--allow-write"]);
  const args = [SUITE, "server", "--url", url.href, "--scenario", scenario];
  const { stdout } = await promisify(execFile)(NODE, args, { cwd: folder });
  expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
});
