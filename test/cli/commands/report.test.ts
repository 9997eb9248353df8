import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { gatherReport } from "../../../src/report/gather.ts";
import { report } from "../../report/support.ts";
import { chaosgraph } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";
import { testStore } from "../../support/test-store.ts";
import { tumultStore } from "../../support/tumult-store.ts";
import { shop } from "../../web/shop.ts";

it("says so when no run counts toward the framework", async () => {
  const { content, stderr } = await report(
    await shop(),
    "soc.html",
    "--framework",
    "SOC 2",
    "--owner",
    "storage",
    "--since",
    "15d",
  );
  for (const text of [content, stderr]) expect(text).toContain("No conclusive run in scope maps to these controls");
  expect(content).toContain("SOC2 CC7.5");
  expect(content).toMatch(/<dt>Owner<.*What changed since/s);
  expect(content).not.toContain("DORA Art.");
});

it("reads a store of Tumult's, and says that its runs have no digest", async () => {
  const folder = scratch();
  const store = await tumultStore(join(folder, "lake.duckdb"), "lake");
  const { content } = await report({ folder, store }, "lake.html");
  expect(content).toContain("run:t-broke");
  expect(content).toContain("No digest was recorded for this run.");
});

it("refuses a bad request, and leaves every file as it was", async () => {
  const made = await shop();
  writeFileSync(join(made.folder, "old.html"), "old");
  mkdirSync(join(made.folder, "folder.html"));
  const files = readdirSync(made.folder);
  const cases = [
    [[], 2, /--out/],
    [["--out", "graph.duckdb"], 2, /must end in \.html or \.csv/],
    [["--out", "old.html", "--as-of", "soon"], 2, /--as-of "soon" is not a date/],
    [["--out", "old.html", "--framework", "DORRA"], 1, /Did you mean "DORA"/],
    [["--out", "new.csv", "--since", "7d"], 2, /Leave out --since/],
    [["--out", "missing/new.html"], 1, /its folder does not exist/],
    [["--out", "folder.html"], 1, /it is a folder/],
  ] as const;
  for (const [flags, code, message] of cases) {
    const answer = await chaosgraph(made.folder, ["report", "--store", made.store, ...flags]);
    expect(answer).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  }
  expect(readdirSync(made.folder)).toEqual(files);
  expect(readFileSync(join(made.folder, "old.html"), "utf8")).toBe("old");

  const empty = testStore();
  await expect(gatherReport(empty.workspace, {})).rejects.toThrow("chaosgraph ingest");
  expect(existsSync(empty.store)).toBe(false);
});
