import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { chaosgraph, chaosgraphJson, isolatedEnv, MAIN } from "../../support/command.ts";
import { DRILL, drillFiles, drillJournal } from "../../support/drill.ts";
import { holdLock, peek } from "../../support/duckdb.ts";
import { connect, connectTo, startHttp } from "../../support/mcp.ts";
import { scratch } from "../../support/scratch.ts";
import { testStore } from "../../support/test-store.ts";

const STORE = ["--store", "store/graph.duckdb"];
const FLAGS = [...STORE, "--allow-write"];
const [INGEST, QUERY, RUNS] = ["tumult_chaosgraph_ingest", "tumult_chaosgraph_query", { kind: "journal" }];
const many = (count: number) => `[${Array.from({ length: count }, (_, index) => drillJournal(index + 10))}]`;

async function filled(files = {}) {
  const folder = scratch({ ...drillFiles, "3.json": drillJournal(3), ...files });
  const store = join(folder, "store/graph.duckdb");
  await testStore(store).ask("ingest", { paths: [join(folder, "journals")] });
  return { folder, store };
}

function has(program: string) {
  const found = spawnSync(program, ["--version"]).status === 0;
  if (!found) console.warn(`Skipping a test that needs ${program}, which is not installed.`);
  return found;
}

// A limit on the size of files fails writes as a full disk does, and needs no privileges.
it.runIf(has("prlimit"))("says that the disk is full, loses nothing, and carries on once it is not", async () => {
  const { folder } = await filled({ "many.json": many(500) });
  const { child, url } = await startHttp(folder, FLAGS);
  const { call } = await connectTo(url);
  const limit = (bytes: string) => execFileSync("prlimit", ["--pid", String(child.pid), `--fsize=${bytes}:unlimited`]);

  limit("20000");
  expect(await call(INGEST, { path: "many.json" })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/disk is full/),
  });
  expect((await call(QUERY, RUNS)).result.count).toBe(2);
  limit("unlimited");
  expect((await call(INGEST, { path: "many.json" })).result).toMatchObject({ ingested: 500 });
  expect((await call(QUERY, RUNS)).result.count).toBe(502);
});

const asRoot = process.getuid?.() === 0;

it.runIf(!asRoot || has("setpriv"))("reads from a read-only folder, and writes once it may", async () => {
  const { folder, store } = await filled();
  const permit = (file: number, directory: number) => {
    chmodSync(store, file);
    chmodSync(join(folder, "store"), directory);
  };
  // Root heeds permissions only without the capability to override them.
  const humble = asRoot ? ["setpriv", "--bounding-set=-dac_override"] : [];
  const [command, ...args] = [...humble, process.execPath, MAIN, "mcp", ...FLAGS];
  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StdioClientTransport({ command, args, cwd: folder, env: isolatedEnv(folder) }));
  onTestFinished(() => client.close());
  const text = async (name: string, args: object) => (await client.callTool({ name, arguments: args })).content[0].text;

  for (const file of [0o444, 0o644]) {
    permit(file, 0o555);
    expect(await text(QUERY, RUNS)).toContain("journal: 2");
    expect(await text(INGEST, { path: "3.json" })).toMatch(/^Error: .*graph\.duckdb.*read-only/);
  }
  permit(0o644, 0o755);
  expect(await text(INGEST, { path: "3.json" })).toContain("1 ingested");
  expect(await text(QUERY, RUNS)).toContain("journal: 3");
});

it("notices a store that is deleted, made again, damaged or replaced under it", async () => {
  const { folder, store } = await filled({ "many.json": many(7) });
  const { call } = await connect(folder, { flags: FLAGS });
  expect((await call("tumult_chaosgraph_explain", { node_id: DRILL })).result.run).toBe("run:drill-2");

  rmSync(join(folder, "store"), { recursive: true });
  expect((await call(QUERY, RUNS)).text).toMatch(/store not found.*chaosgraph ingest/);
  await call(INGEST, { path: "3.json" });
  expect((await call(QUERY, RUNS)).result.count).toBe(1);

  writeFileSync(store, "not a database, and long enough to be taken for one ".repeat(500));
  expect((await call(QUERY, RUNS)).text).toMatch(/is not a DuckDB file/);

  await chaosgraphJson(folder, ["ingest", "many.json", "--store", "other.duckdb"]);
  renameSync(join(folder, "other.duckdb"), store);
  expect((await call(QUERY, RUNS)).result.count).toBe(7);
});

it("answers from what it last saw while another program keeps the lock, or names the holder", async () => {
  const { folder, store } = await filled();
  const { call } = await connect(folder, { flags: STORE });
  await call(QUERY, RUNS);
  const { pid, release } = await holdLock(store, "INSERT INTO graph_nodes VALUES ('svc:new', 'service', 'new', '{}')");
  const holder = new RegExp(`locked by .*PID ${pid}`);

  const stale = await call(QUERY, { kind: "service" });
  expect(stale.result).toMatchObject({ count: 1, notice: expect.stringMatching(holder) });
  expect(stale.text).toContain("as last seen");
  expect((await call("tumult_chaosgraph_explain", { node_id: DRILL })).result).toMatchObject({
    verdict: "broke",
    notice: expect.stringContaining("could not be read"),
  });
  const refusals = await Promise.all(
    [
      ["query", "fault"],
      ["ingest", "3.json"],
    ].map((command) => chaosgraph(folder, [...command, ...STORE])),
  );
  for (const refusal of refusals) expect(refusal).toMatchObject({ code: 1, stderr: expect.stringMatching(holder) });

  await release();
  expect((await call(QUERY, { kind: "service" })).result).toEqual({
    kind: "service",
    count: 2,
    nodes: expect.any(Array),
  });
});

it("takes its turn past the ticket of a process that is gone, or that never comes", async () => {
  const { folder, store } = await filled();
  mkdirSync(`${store}.queue`);
  for (const pid of [spawnSync("true").pid, process.pid]) writeFileSync(`${store}.queue/000000000000001-${pid}`, "");
  expect(await chaosgraphJson(folder, ["ingest", "3.json", ...STORE])).toMatchObject({ ingested: 1 });
  expect(readdirSync(join(folder, "store"))).toEqual(["graph.duckdb"]);
});

it("leaves a killed process's ticket alone until there is something to write", async () => {
  const { folder, store } = await filled();
  const ticket = `000000000000001-${spawnSync("true").pid}`;
  mkdirSync(`${store}.queue`);
  writeFileSync(join(`${store}.queue`, ticket), "");
  await chaosgraphJson(folder, ["forget", "--before", "2000-01-01", ...STORE]);
  expect(readdirSync(`${store}.queue`)).toEqual([ticket]);
  await chaosgraphJson(folder, ["forget", "--before", "2100-01-01", ...STORE]);
  expect(readdirSync(join(folder, "store"))).toEqual(["graph.duckdb"]);
});

it("keeps answering during a long ingest, and outlives a client that vanishes from it", async () => {
  const total = 12_000;
  const { folder } = await filled({ "many.json": many(total) });
  const { url } = await startHttp(folder, FLAGS);
  const [leaver, stayer] = [await connectTo(url), await connectTo(url)];
  const count = async () => (await stayer.call(QUERY, RUNS)).result.count;

  const abandoned = leaver.call(INGEST, { path: "many.json" }).catch(() => "gone");
  await expect.poll(count, { timeout: 60_000, interval: 10 }).toBeGreaterThan(2);
  expect(await count()).toBeLessThan(total);
  await leaver.client.close();
  expect(await abandoned).toBe("gone");

  expect(await chaosgraphJson(folder, ["ingest", "3.json", ...STORE])).toMatchObject({ ingested: 1 });
  const { result } = await stayer.call(INGEST, { path: "many.json" });
  expect(result.ingested + result.duplicate).toBe(total);
  expect(await count()).toBe(total + 3);
});

it("lets another process write between the batches of a long ingest", async () => {
  const { folder, store } = await filled({ "many.json": many(20_000) });
  const { call } = await connect(folder, { flags: FLAGS });
  const long = chaosgraphJson(folder, ["ingest", "many.json", ...STORE]);
  await expect
    .poll(async () => (await call(QUERY, RUNS)).result.count, { timeout: 60_000, interval: 10 })
    .toBeGreaterThan(2);
  await call(INGEST, { path: "3.json" });
  await long;
  const [{ later }] = await peek(
    store,
    "SELECT count(*)::INT AS later FROM chaosgraph_runs WHERE revision > (SELECT revision FROM chaosgraph_runs WHERE run_id = 'drill-3')",
  );
  expect(later).toBeGreaterThan(0);
});
