import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { chaosgraph, SAMPLE, start } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";

function serve(folder: string) {
  const server = start(folder, ["mcp", "--allow-run"], SAMPLE);
  const send = (message) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "test", version: "0" };
  send({ id: 0, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } });
  send({ method: "notifications/initialized" });
  const call = (id: number, name: string, args = {}) =>
    send({ id, method: "tools/call", params: { name, arguments: args } });
  return { ...server, call };
}

it("exits in silence when its input is already closed", async () => {
  expect(await chaosgraph(scratch(), ["mcp"])).toEqual({ code: 0, stdout: "", stderr: "" });
});

it("writes nothing but protocol on stdout, and outlives junk and its own defects", async () => {
  const { child, call, printed, exited } = serve(scratch());
  child.stdin.write("not JSON\n");
  call(1, "echo", { node_id: "defect" });
  call(2, "echo", { node_id: "chatty" });
  await printed("stdout", /"id":1/);
  await printed("stdout", /"id":2/);
  child.stdin.end();

  const { code, stdout, stderr } = await exited;
  const messages = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(messages.sort((a, b) => a.id - b.id)).toMatchObject([
    { id: 0 },
    { result: { isError: true, content: [{ text: "Error: ChaosGraph failed unexpectedly: a slip of ours" }] } },
    { result: { content: [{ text: "text chatty" }] } },
  ]);
  expect(stderr).toContain("a dependency talks");
  expect(code).toBe(0);
});

it.each([
  ["its input closes", (child) => child.stdin.end()],
  ["it gets SIGTERM", (child) => child.kill("SIGTERM")],
])("aborts a call and waits for it when %s", async (_, stop) => {
  const folder = scratch();
  const { child, call, exited } = serve(folder);
  call(1, "hold");
  await expect.poll(() => existsSync(join(folder, "started")), { timeout: 60_000 }).toBe(true);
  stop(child);
  expect(await exited).toMatchObject({ code: 0, stderr: "" });
  expect(existsSync(join(folder, "cleaned-up"))).toBe(true);
});
