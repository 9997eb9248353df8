import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { draftCommand } from "../../../src/cli/commands/draft.ts";
import { DRAFT_TOOLS } from "../../../src/state/actions/stock-faults.ts";
import { callTool } from "../../../src/tools/tool.ts";
import { withWorkspace } from "../../../src/tools/workspace.ts";
import { shopWith, VALUES } from "../../draft/support.ts";
import { madeOnce } from "../../support/lifetime.ts";
import { scratch } from "../../support/scratch.ts";

const shop = madeOnce(() => shopWith());
const draft = async (args) =>
  callTool(draftCommand, { service: "db", category: "latency", tool: "tumult", ...args }, (await shop()).workspace);

it("writes a file only with --out, and replaces one only with --force", async () => {
  const folder = scratch();
  const out = join(folder, "my drill.toon");
  await expect(draft({ force: true })).rejects.toThrow("--force goes with --out");
  await expect(draft({ out: join(folder, "graph.duckdb"), force: true })).rejects.toThrow("must end in .toon");
  await expect(draft({ out: join(folder, "absent/drill.toon") })).rejects.toThrow("its folder does not exist");
  await expect((await shop()).ask("draft", { service: "db", category: "latency", out })).rejects.toThrow("Unknown");
  expect(readdirSync(folder)).toEqual([]);

  const { result, text } = await draft({ out });
  expect(readFileSync(out, "utf8")).toBe(result.content);
  expect(text).toContain(`tumult run '${out}'`);
  writeFileSync(out, "edited");
  await expect(draft({ out })).rejects.toThrow("replace it with --force");
  expect(readFileSync(out, "utf8")).toBe("edited");
  await draft({ out, force: true });
  expect(readFileSync(out, "utf8")).toBe(result.content);
});

/** Runs a draft's lines in a shell in which every program only notes how it was called, and does what `scripts` say. */
function callsOf({ file_name, run_with }, before: string, scripts: Record<string, string> = {}) {
  const programs = ["tumult", "chaos", "kubectl", "envsubst", "chaosgraph", "sleep"];
  const stub = (name) => `#!/bin/sh\necho "${name} $*" >> calls\n${scripts[name] ?? "echo completed"}\n`;
  const folder = scratch({
    [file_name]: "",
    calls: "",
    ...Object.fromEntries(programs.map((one) => [one, stub(one)])),
  });
  for (const program of programs) chmodSync(join(folder, program), 0o755);
  spawnSync("sh", ["-ec", `${before}\n${run_with}`], { cwd: folder, env: { PATH: `${folder}:${process.env.PATH}` } });
  return readFileSync(join(folder, "calls"), "utf8");
}

/** Sets the variables without exporting them. */
const set = (more = {}) =>
  Object.entries({ ...VALUES, ...more })
    .map((pair) => pair.join("="))
    .join(" ");

it.each(DRAFT_TOOLS)("gives lines for %s that a shell runs, unless a variable is empty", async (tool) => {
  const { result } = await draft({ service: "bare", category: "resource", tool });
  expect(callsOf(result, set({ DRAFT_CHECK_URL: "" }))).toBe("");
  // Tumult and Chaos Toolkit exit 1 on a break, which is the run most worth keeping.
  const calls = callsOf(result, set(), { tumult: "exit 1", chaos: "exit 1" });
  expect(calls).toMatch(/^(?:tumult run|chaos run|kubectl create) .*^chaosgraph ingest /ms);
  expect(calls).toContain(` --store ${(await shop()).store}\n`);
  expect(calls).not.toContain("--env");
  expect(callsOf(result, set({ DRAFT_ENVIRONMENT: "staging" }))).toContain(" --env=staging ");
});

it("hands envsubst a selector that was set and not exported, and gives up on an engine that never ends", async () => {
  const { result } = await draft({ service: "bare", tool: "litmus" });
  const calls = callsOf(result, set(), {
    envsubst: 'echo "saw $DRAFT_SELECTOR" >> calls',
    kubectl: "echo initialized",
  });
  expect(calls).toContain("saw app=bare\n");
  expect(calls.match(/^sleep 5$/gm)).toHaveLength(54);
  expect(calls).toMatch(/^chaosgraph ingest /m);
});

it("keeps a server's paths from its remote clients", async () => {
  const { store } = await shop();
  const { result } = await withWorkspace({ store, confineStore: true }, (workspace) =>
    callTool(draftCommand, { service: "db", category: "latency" }, workspace),
  );
  expect(JSON.stringify(result)).not.toContain(store);
  expect(result.todo.at(-1)).toContain("ingest --server");
});
