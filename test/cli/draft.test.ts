import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { draftCommand } from "../../src/cli/draft.ts";
import { DRAFT_TOOLS } from "../../src/state/stock-faults.ts";
import { callTool } from "../../src/tools/tool.ts";
import { shopWith, VALUES } from "../draft/support.ts";
import { madeOnce } from "../support/lifetime.ts";
import { scratch } from "../support/scratch.ts";

const shop = madeOnce(() => shopWith());
const draft = async (args) =>
  callTool(draftCommand, { service: "db", category: "latency", ...args }, (await shop()).workspace);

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

it.each(DRAFT_TOOLS)("gives lines for %s that a shell runs, unless a variable is empty", async (tool) => {
  const { result } = await draft({ service: "bare", category: "resource", tool });
  // Each program only notes that it was called.
  const programs = ["tumult", "chaos", "kubectl", "envsubst", "chaosgraph"];
  const stub = '#!/bin/sh\necho "${0##*/} $1" >> calls\necho completed\n';
  const folder = scratch({
    [result.file_name]: "",
    calls: "",
    ...Object.fromEntries(programs.map((one) => [one, stub])),
  });
  for (const program of programs) chmodSync(join(folder, program), 0o755);
  const callsWith = (more) => {
    const env = { PATH: `${folder}:${process.env.PATH}`, ...VALUES, DRAFT_CONTAINER: "bare", ...more };
    spawnSync("sh", ["-c", result.run_with], { cwd: folder, env });
    return readFileSync(join(folder, "calls"), "utf8");
  };
  expect(callsWith({ DRAFT_CHECK_URL: "" })).toBe("");
  expect(callsWith({})).toMatch(/^(?:tumult run|chaos run|kubectl create)$.*^chaosgraph ingest$/ms);
});
