import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { describe, expect, it } from "vitest";
import { chaosgraph, chaosgraphJson, isolatedEnv, MAIN } from "../support/command.ts";
import { drillFiles, drillJournal } from "../support/drill.ts";
import { scratch } from "../support/scratch.ts";

const ids = ({ nodes }) => nodes.map(({ id }) => id).sort();

describe("chaosgraph ingest", () => {
  it("prefers --store to CHAOSGRAPH_STORE, and that to the default", async () => {
    const folder = scratch(drillFiles);
    const env = { CHAOSGRAPH_STORE: "variable.duckdb" };
    const stores = () =>
      ["flag.duckdb", "variable.duckdb", ".chaosgraph/graph.duckdb"].map((name) => existsSync(join(folder, name)));
    await chaosgraphJson(folder, ["ingest", "journals", "--store", "flag.duckdb"], { env });
    expect(stores()).toEqual([true, false, false]);
    await chaosgraphJson(folder, ["ingest", "journals"], { env });
    expect(stores()).toEqual([true, true, false]);
    await chaosgraphJson(folder, ["ingest", "journals"]);
    expect(stores()).toEqual([true, true, true]);
  });

  it("stores the good files, names the bad one, and exits with 1", async () => {
    const folder = scratch({ "good.json": drillJournal(1), "cut.json": drillJournal(2).slice(0, 200) });
    const { code, stdout } = await chaosgraph(folder, ["ingest", "good.json", "cut.json", "--format", "json"]);
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ ingested: 1, refused: [{ path: expect.stringContaining("cut.json") }] });
  });

  it("reads standard input, with corrections", async () => {
    const folder = scratch();
    const args = ["ingest", "-", "--env", "staging", "--service", "ledger", "--var", "a=b"];
    expect(await chaosgraphJson(folder, args, { input: drillJournal(1) })).toMatchObject({ ingested: 1 });
    expect(ids(await chaosgraphJson(folder, ["query", "service"]))).toEqual(["svc:ledger"]);
    expect((await chaosgraph(folder, ["explain", "run:drill-1"])).stdout).toContain("staging");
  });

  const hasScript = String(spawnSync("script", ["--version"]).stdout).includes("util-linux");
  it.skipIf(!hasScript)("draws a progress bar on a terminal, and erases it before the answer", () => {
    const folder = scratch(drillFiles);
    const command = `${quote([process.execPath, MAIN, "ingest", "journals"])} --format json`;
    const screen = execFileSync("script", ["-qec", command, "/dev/null"], {
      cwd: folder,
      env: isolatedEnv(folder, { TERM: "xterm" }),
      encoding: "utf8",
    });
    expect(screen).toMatch(/[█░]{24} \d+\/\d+/);
    expect(JSON.parse(screen.split("\r\u001b[K").at(-1))).toMatchObject({ ingested: 2 });
  });
});
