import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { readMeta, writeMeta } from "../../src/store/format/meta.ts";
import { StoreMissingError } from "../../src/store/store.ts";
import { chaosgraphJson } from "../support/command.ts";
import { describeEngines } from "../support/postgres.ts";
import { scratch } from "../support/scratch.ts";
import { everyAnswer, filled, ODD, opened, rowsOf, SLOW } from "../support/team.ts";
import { definitionOf, journalOf, manyRuns, testStore } from "../support/test-store.ts";

const ids = ({ nodes }) => nodes.map(({ id }) => id);

describeEngines("a store", (newStore) => {
  it("is not created by reading", async () => {
    const store = opened(await newStore());
    await expect(store.read(readMeta)).rejects.toThrow(StoreMissingError);
    expect(await store.stamp()).toBeUndefined();
  });

  it("changes its stamp with every write, and not with a read", async () => {
    const location = await newStore();
    const [writer, reader] = [opened(location), opened(location)];
    const stamps = new Set();
    for (const value of "abc") {
      await writer.write((session) => writeMeta(session, "note", value));
      const seen = await reader.read(async (session) => session.stamp);
      expect(await reader.stamp()).toBe(seen);
      stamps.add(seen);
    }
    expect(stamps.size).toBe(3);
  });

  it("keeps all of a write or none, and refuses one in a read", async () => {
    const store = opened(await newStore());
    await store.write((session) => writeMeta(session, "note", "kept"));
    const failing = store.write(async (session) => {
      await writeMeta(session, "note", "lost");
      throw new Error("halfway");
    });
    await expect(failing).rejects.toThrow("halfway");
    await expect(store.read((session) => writeMeta(session, "note", "read"))).rejects.toThrow(/read-only/);
    expect((await store.read(readMeta)).note).toBe("kept");
  });

  it("lets in one writer at a time, from its very first write", async () => {
    const location = await newStore();
    const count = async (session) => writeMeta(session, "n", String(Number((await readMeta(session)).n ?? 0) + 1));
    const stores = Array.from({ length: 6 }, () => opened(location));
    await Promise.all([...stores, ...stores].map((store) => store.write(count)));
    expect((await stores[0].read(readMeta)).n).toBe("12");
  });

  it("gives back each cell as it was given", async () => {
    const store = opened(await newStore());
    const rows = [
      [ODD.title, "NULL", "", "a", 2n ** 63n - 1n, '{"z": 1783400060000000123,  "a":"\\\\"}'],
      ["x", "y", "z", "b", 0n, null],
    ];
    await store.write((session) => session.append("graph_edges", rows));
    const found = await store.read((session) =>
      session.all(
        "SELECT src, rel, dst, run_id, ts, attrs::TEXT AS attrs FROM graph_edges WHERE src = ANY($1::TEXT[]) ORDER BY run_id",
        [ODD.title, "x"],
      ),
    );
    expect(found.map(Object.values)).toEqual(rows);
  });

  it("is refused untouched when a newer ChaosGraph wrote it", async () => {
    const store = opened(await newStore());
    await store.write((session) => writeMeta(session, "format_version", "99"));
    const stamp = await store.stamp();
    await expect(store.read(readMeta)).rejects.toThrow("newer ChaosGraph");
    await expect(store.write(readMeta)).rejects.toThrow("newer ChaosGraph");
    expect(await store.stamp()).toBe(stamp);
  });

  it("shows another process's write by the next call", async () => {
    const { ask, store } = await filled(await newStore());
    expect((await ask("query", { kind: "journal" })).count).toBe(15);
    const folder = scratch({ "new.json": journalOf(SLOW, { id: "new", at: "2026-02-01T00:00:00Z" }) });
    await chaosgraphJson(folder, ["ingest", "new.json", "--store", store]);
    expect(ids(await ask("query", { kind: "journal", limit: 1 }))).toEqual(["run:new"]);
    await chaosgraphJson(folder, ["forget", "run:new", "--store", store]);
    expect((await ask("query", { kind: "journal" })).count).toBe(15);
  });

  it("counts duplicates, and upgrades a run when its definition or a correction comes", async () => {
    const { ingest, ask } = testStore(await newStore());
    const journal = { "run.json": journalOf(SLOW, manyRuns(1)[0]) };
    expect(await ingest(journal)).toMatchObject({ ingested: 1 });
    expect(await ingest(journal)).toMatchObject({ ingested: 0, duplicate: 1 });
    expect(await ingest({ "slow.toon": definitionOf(SLOW) })).toMatchObject({ upgraded: 1 });
    expect(await ingest(journal, { environment: "prod" })).toMatchObject({ upgraded: 1 });
    expect(ids(await ask("query", { kind: "fault" }))).toEqual(["fault:tumult-net::inject_latency"]);
  });

  it("rebuilds to the same answers, and forgets an experiment without a trace", async () => {
    const made = await filled(await newStore());
    const before = await everyAnswer(made);
    expect(await made.ask("rebuild")).toEqual({ rebuilt: 15 });
    expect(await everyAnswer(made)).toEqual(before);
    await made.ask("forget", { node_id: `exp:${ODD.title}` });
    expect(
      await rowsOf(made.store, "SELECT id FROM graph_nodes WHERE kind IN ('experiment', 'fault') ORDER BY id"),
    ).toEqual([{ id: "exp:Slow ledger" }, { id: "fault:tumult-net::inject_latency" }]);
  });

  it("takes the longest title and run id, of wide characters that do not compress", async () => {
    const wide = (at: number) => 0x4e00 + (createHash("sha256").update(String(at)).digest().readUInt16BE() % 20_000);
    const title = String.fromCodePoint(...Array.from({ length: 1000 }, (_, at) => wide(at)));
    const { add, ask } = testStore(await newStore());
    expect(await add({ ...SLOW, title }, [{ id: title, at: "2026-01-01T00:00:00Z" }])).toMatchObject({ ingested: 1 });
    expect(await ask("explain", { node_id: `run:${title}` })).toMatchObject({ verdict: "passed" });
  });
});
