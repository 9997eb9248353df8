import { existsSync, readdirSync, readFileSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Queue } from "../../../src/store/duckdb/queue.ts";
import { drillFiles, drillJournal } from "../../support/drill.ts";
import { peek, sql } from "../../support/duckdb.ts";
import { scratch } from "../../support/scratch.ts";
import { testStore } from "../../support/test-store.ts";

it("has Tumult's graph tables, column for column", async () => {
  const { ingest, store } = testStore();
  await ingest(drillFiles);
  const columns = async (table) =>
    (await peek(store, `DESCRIBE ${table}`)).map((one) => `${one.column_name} ${one.column_type} ${one.null}`);
  expect(await columns("graph_nodes")).toEqual([
    "id VARCHAR NO",
    "kind VARCHAR NO",
    "label VARCHAR NO",
    "attrs JSON YES",
  ]);
  expect(await columns("graph_edges")).toEqual([
    "src VARCHAR NO",
    "rel VARCHAR NO",
    "dst VARCHAR NO",
    "run_id VARCHAR NO",
    "ts BIGINT NO",
    "attrs JSON YES",
  ]);
  expect(
    await peek(store, "SELECT table_name FROM duckdb_tables() WHERE table_name NOT SIMILAR TO '(chaos)?graph_.*'"),
  ).toEqual([]);
});

it("writes small row groups, so that merging one takes little memory, also after an older release's large one", async () => {
  const { ingest, store, workspace } = testStore();
  await ingest(drillFiles);
  const addNodes = (prefix: string) =>
    `INSERT INTO graph_nodes SELECT '${prefix}' || n, 'other', '', '{}' FROM range(40000) numbers(n)`;
  await sql(store, addNodes("old:"));
  const write = (statement: string) => workspace.view(store).store.write((session) => session.run(statement));
  await write("INSERT INTO graph_nodes VALUES ('one', 'other', '', '{}')");
  await write(addNodes("new:"));

  const groups = await peek(
    store,
    `SELECT sum(count)::INT AS size FROM pragma_storage_info('graph_nodes')
     WHERE column_name = 'id' AND segment_type <> 'VALIDITY' GROUP BY row_group_id`,
  );
  expect(groups.filter(({ size }) => size > 16_384)).toHaveLength(1);
  const counted = await peek(store, "SELECT count(DISTINCT id)::INT AS nodes FROM graph_nodes WHERE kind = 'other'");
  expect(counted).toEqual([{ nodes: 80_001 }]);
});

it("creates nothing by reading, and says how to fill a store", async () => {
  const { ask, folder } = testStore();
  await expect(ask("query", { kind: "fault" })).rejects.toThrow(/store not found: .*chaosgraph ingest/);
  await expect(ask("rebuild")).rejects.toThrow(/store not found/);
  expect((await ask("ingest", { path: join(folder, "typo") })).refused).toHaveLength(1);
  expect(readdirSync(folder)).toEqual([]);
});

it("leaves nothing beside the store once it is done", async () => {
  const { ingest, ask, folder } = testStore();
  await ingest(drillFiles);
  await ask("query", { kind: "fault" });
  expect(readdirSync(folder)).toEqual(["graph.duckdb", "journals"]);
});

it("refuses the store of a newer ChaosGraph, untouched", async () => {
  const { ingest, ask, store } = testStore();
  await ingest(drillFiles);
  await sql(store, "UPDATE chaosgraph_meta SET value = '99' WHERE key = 'format_version'");
  const bytes = readFileSync(store);
  await expect(ask("query", { kind: "fault" })).rejects.toThrow(/newer ChaosGraph.*Upgrade/);
  await expect(ingest(drillFiles)).rejects.toThrow(/newer ChaosGraph/);
  expect(readFileSync(store).equals(bytes)).toBe(true);
});

it.each(["runs.csv", "notes.json"])("does not take %s for a store, nor harm it", async (name) => {
  const store = join(scratch({ [name]: "a,b\n1,2\n" }), name);
  const { ask, ingest } = testStore(store);
  await expect(ask("query", { kind: "fault" })).rejects.toThrow(`${store} is not a DuckDB file`);
  await expect(ingest(drillFiles)).rejects.toThrow(`${store} is not a DuckDB file`);
  expect(readFileSync(store, "utf8")).toBe("a,b\n1,2\n");
});

it("says that a folder is no store", async () => {
  await expect(testStore(scratch()).ingest(drillFiles)).rejects.toThrow(/is a folder\. A store is one file/);
});

it("makes a store of an empty file, and of an awkward path", async () => {
  const store = join(scratch(), "it's a new folder", "größe#.duckdb");
  expect(await testStore(store).ingest(drillFiles)).toMatchObject({ ingested: 2 });
  writeFileSync(store, "");
  expect(await testStore(store).ingest(drillFiles)).toMatchObject({ ingested: 2 });
  expect(existsSync(`${store}.queue`)).toBe(false);
});

it.each(["graph.duckdb?token=hunter2", "what?/graph.duckdb"])("writes nothing at the path %s", async (name) => {
  const folder = scratch();
  await expect(testStore(join(folder, name)).ingest(drillFiles)).rejects.toThrow(/with a "\?", as \S+\?… has\. Rename/);
  expect(readdirSync(folder)).toEqual([]);
});

it("still reads a store that has a question mark in its path", async () => {
  const [before, after] = ["a.duckdb", "a?.duckdb"].map((name) => join(scratch(), name));
  await testStore(before).ingest(drillFiles);
  renameSync(before, after);
  expect(await testStore(after).ask("query", { kind: "journal" })).toMatchObject({ count: 2 });
});

it("passes over its own file when its folder is ingested", async () => {
  const { ingest, ask, folder, store } = testStore();
  await ingest(drillFiles);
  expect(await ask("ingest", { path: folder })).toMatchObject({ duplicate: 2, skipped: 0, refused: [] });
  expect((await ask("ingest", { path: store })).skips).toEqual([{ path: store, reason: "it is the store itself" }]);
});

it("creates the store where a link leads, and keeps the link", async () => {
  const folder = scratch();
  symlinkSync("volume/real.duckdb", join(folder, "link.duckdb"));
  await testStore(join(folder, "link.duckdb")).ingest(drillFiles);
  expect(readlinkSync(join(folder, "link.duckdb"))).toBe("volume/real.duckdb");
  expect((await testStore(join(folder, "volume/real.duckdb")).ask("query", { kind: "journal" })).count).toBe(2);
});

it("does not take the tickets in a store's queue for journals", async () => {
  const folder = scratch({ ...drillFiles, "other.duckdb.queue/000000000000001-1": "" });
  expect(await testStore().ask("ingest", { path: folder })).toMatchObject({ ingested: 2, refused: [] });
});

it("gives a waiter its place back when its ticket was taken away", () => {
  const queue = new Queue(join(scratch(), "graph.duckdb"));
  queue.join();
  const [ticket] = readdirSync(queue.folder);
  renameSync(join(queue.folder, ticket), join(queue.folder, `999999999999999-${process.ppid}`));
  expect(queue.ahead()).toBeUndefined();
  expect(readdirSync(queue.folder)).toContain(ticket);
});

it("shows another program's dependency although a write of ours came after it", async () => {
  const { ask, ingest, store } = testStore();
  await ingest(drillFiles);
  await ask("query", { kind: "service" });
  await sql(store, "INSERT INTO graph_edges VALUES ('svc:app', 'depends_on', 'svc:app', '__topology__', 0, NULL)");
  await ingest({ "journals/3.json": drillJournal(3) });
  expect((await ask("neighbors", { node_id: "svc:app", rel: "depends_on" })).edges).toHaveLength(1);
});
