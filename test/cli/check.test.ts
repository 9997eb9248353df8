import { once } from "node:events";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { expect, it } from "vitest";
import { checkCommand } from "../../src/cli/check.ts";
import { noteCommand } from "../../src/cli/note.ts";
import { createApp } from "../../src/server/app.ts";
import { explorerRoutes } from "../../src/server/explorer.ts";
import { callTool } from "../../src/tools/tool.ts";
import { whenDone } from "../support/lifetime.ts";
import { writeFiles } from "../support/scratch.ts";
import { manyRuns, testStore } from "../support/test-store.ts";

it("gives CI the same report from a server as from the store, and fails without an answer", async () => {
  const { add, folder, workspace } = testStore();
  await add(
    { title: "The db pauses", faults: ["sh docker pause db"] },
    manyRuns(1, () => "deviated"),
  );
  writeFiles(folder, { "policy.toml": '[[waiver]]\nservice = "db"\nreason = "<b> | & *"\nuntil = 2999-01-01\n' });
  const { fetch } = createApp(explorerRoutes(workspace, true), {});
  const listener = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  whenDone(() => void listener.close());
  await once(listener, "listening");
  const server = `http://127.0.0.1:${listener.address().port}`;
  const check = (args) => callTool(checkCommand, args, workspace);
  const policy = join(folder, "policy.toml");

  for (const [format, reason] of [
    ["junit", "&#60;b&#62; | &#38; *"],
    ["markdown", "\\<b\\> \\| \\& \\*"],
  ]) {
    const waived = await check({ format, policy, server });
    expect(waived).toEqual(await check({ format, policy }));
    expect(waived.result.passed).toBe(true);
    expect(waived.text).toContain(`Waived until 2999-01-01: ${reason}`);
    const broken = await check({ format, server, offset: 5 });
    expect(broken.result.passed).toBe(false);
    expect(broken.text).toContain("Next: fix it");
    const lost = await check({ format, server: `${server}/elsewhere` });
    expect(lost.result.passed).toBe(false);
    expect(lost.text).toContain("check failed, with no answer");
  }
  expect((await check({ server })).text).toMatch(/^check failed.*\n {2}svc:db/);
  await expect(check({ server: `${server}/elsewhere` })).rejects.toThrow("404");

  await callTool(noteCommand, { server, node_id: manyRuns(1)[0].id, text: "The rig was down", void: true }, workspace);
  expect((await check({ server })).result.counts.broke).toBe(0);
});
