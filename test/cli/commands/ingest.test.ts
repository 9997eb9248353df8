import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { describe, expect, it } from "vitest";
import { chaosgraph, chaosgraphJson, isolatedEnv, MAIN } from "../../support/command.ts";
import { drillFiles, drillJournal } from "../../support/drill.ts";
import { sql } from "../../support/duckdb.ts";
import { scratch } from "../../support/scratch.ts";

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

  it("folds alike messages into a count and an example, and gives them all when asked", async () => {
    const numbers = Array.from({ length: 1_200 }, (_, n) => n);
    const unnamed = (n: number) => ({
      chaosgraph_run: 1,
      title: `Drill of ${n} nodes`,
      started_at: "2026-01-03T00:00:00Z",
      faults: [{ name: "kill" }],
    });
    const folder = scratch({
      "runs/records.json": JSON.stringify(numbers.map(unnamed)),
      ...Object.fromEntries(
        numbers
          .slice(0, 40)
          .map((n) => [`runs/${n}.json`, JSON.stringify({ apiVersion: "v1", kind: "List", items: [] })]),
      ),
    });
    const ingest = (store: string, ...flags: string[]) =>
      chaosgraph(folder, ["ingest", "runs", "--store", store, ...flags]);
    const { stdout } = await ingest("a.duckdb");
    expect(stdout.trimEnd().split("\n")).toEqual([
      "1200 ingested, 0 duplicate, 0 upgraded, 40 skipped, 0 refused",
      expect.stringMatching(/^ {2}skipped .*0\.json: the list is empty.* \(and 39 more like it\)$/),
      expect.stringMatching(/^ {2}warning: No service found for "Drill of 0 nodes".* \(and 1199 more like it\)$/),
    ]);
    expect((await ingest("b.duckdb", "--verbose")).stdout.trimEnd().split("\n")).toHaveLength(1 + 40 + 1_200);
    const { skips, warnings } = JSON.parse((await ingest("c.duckdb", "--format", "json")).stdout);
    expect([skips.length, warnings.length]).toEqual([40, 1_200]);
  });

  it("says once that it added tables to another program's database", async () => {
    const folder = scratch(drillFiles);
    await sql(join(folder, "sales.duckdb"), "CREATE SCHEMA shop; CREATE TABLE shop.orders AS SELECT 7 AS id");
    const ingest = async () => (await chaosgraph(folder, ["ingest", "journals", "--store", "sales.duckdb"])).stdout;
    expect(await ingest()).toMatch(/Note: .*sales.duckdb was another program's database, with 1 table: orders\./);
    expect(await ingest()).not.toContain("Note:");
    expect(await sql(join(folder, "sales.duckdb"), "FROM shop.orders")).toEqual([{ id: 7 }]);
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
