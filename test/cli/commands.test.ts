import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { describe, expect, it } from "vitest";
import { chaosgraph, chaosgraphJson, isolatedEnv, MAIN } from "../support/command.ts";
import { DRILL, drillFiles, drillJournal } from "../support/drill.ts";
import { scratch } from "../support/scratch.ts";

const ids = ({ nodes }) => nodes.map(({ id }) => id).sort();

async function filled() {
  const folder = scratch(drillFiles);
  expect(await chaosgraphJson(folder, ["ingest", "journals"])).toMatchObject({ ingested: 2, refused: [] });
  return folder;
}

describe("chaosgraph", () => {
  it("is executable, and prints the package's version", () => {
    const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
    expect(execFileSync(MAIN, ["--version"], { encoding: "utf8" })).toBe(`${version}\n`);
  });

  it("lists its commands when asked, and when given none", async () => {
    const [asked, bare] = await Promise.all([chaosgraph(scratch(), ["--help"]), chaosgraph(scratch(), [])]);
    for (const name of ["ingest", "query", "neighbors", "explain", "rebuild", "forget", "mcp"]) {
      expect(asked.stdout).toContain(`\n  ${name} `);
    }
    expect(asked.code).toBe(0);
    expect(bare).toEqual({ code: 2, stdout: "", stderr: asked.stdout });
  });

  it("answers as text and as JSON, to our spelling and to Tumult's", async () => {
    const folder = await filled();
    const [text, json, tumultJson, tumultQuery] = await Promise.all([
      chaosgraph(folder, ["neighbors", DRILL, "--rel", "injects,targets"]),
      chaosgraphJson(folder, ["neighbors", DRILL, "--rel", "injects,targets"]),
      chaosgraphJson(folder, ["neighbors", "--node", DRILL, "--rel", "injects,targets", "--depth", "1"]),
      chaosgraphJson(folder, ["query", "--kind", "journal", "--filter", "deviated"]),
    ]);
    expect(text).toEqual({
      code: 0,
      stdout: `(${DRILL})\n  -[injects]->(fault:tumult-net::inject_latency)\n  -[targets]->(svc:app)\n`,
      stderr: "",
    });
    expect(ids(json)).toEqual([DRILL, "fault:tumult-net::inject_latency", "svc:app"]);
    expect(tumultJson).toEqual(json);
    expect(ids(tumultQuery)).toEqual(["run:drill-2"]);
  });

  it("exits with 1 and a way forward when there is no answer", async () => {
    expect(await chaosgraph(await filled(), ["neighbors", "svc:ap"])).toEqual({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^Error: .*svc:app.*\n$/),
    });
  });

  it("says how to fill a store that does not exist, and creates none", async () => {
    const folder = scratch();
    const { stdout, stderr } = await chaosgraph(folder, ["query", "service"]);
    expect(stdout + stderr).toContain("chaosgraph ingest");
    expect(readdirSync(folder)).toEqual([]);
  });

  it.each([
    [["qurey"], "Did you mean query?"],
    [["query"], "<kind> is required."],
    [["query", "service", "--format", "xml"], "text, json"],
    [["query", "service", "--limit", "-1"], "--limit: "],
    [["neighbors", "exp:Latency", "drill"], "Put quotes around"],
    [["ingest"], "Name a journal file"],
    [["forget", "--before", "2026-01-01", "--store", ""], "It is empty"],
    [["mcp", "--port", "0"], "need --transport http"],
    [["mcp", "--transport", "http", "--port", "http"], "0 to 65535"],
    [["mcp", "--root", "absent"], "--root must be a folder"],
  ])("exits with 2 for %j", async (args, message) => {
    const { code, stdout, stderr } = await chaosgraph(scratch(), args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toMatch(/^Error: .*\n$/);
    expect(stderr).toContain(message);
  });
});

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
