import { join } from "node:path";
import { expect, it } from "vitest";
import { graphRows, sql } from "../support/duckdb.ts";
import { scratch } from "../support/scratch.ts";
import { definitionOf, journalOf, testStore } from "../support/test-store.ts";
import { tumultStore } from "../support/tumult-store.ts";

const slow = { title: "Slow database", faults: ["tumult-net::inject_latency replica", "tumult-net::stop_proxy"] };

it.each([
  ["all of Tumult's tables", "SELECT 1"],
  ["only the graph tables", "DROP TABLE activity_results; DROP TABLE experiments; DROP TABLE schema_meta"],
])("joins a journal with its rows in a store of %s, in either order", async (_name, statement) => {
  const run = { id: "r1", title: slow.title, status: "completed", minute: 1 } as const;
  const path = await tumultStore(join(scratch(), "tumult.duckdb"), "v3", [run]);
  await sql(path, statement);
  const files = { "j.json": journalOf(slow, { id: "r1", at: "2026-01-01T00:01:00Z", environment: "prod" }) };

  const [rowsFirst, journalFirst] = [testStore(), testStore()];
  await rowsFirst.ask("ingest", { path });
  expect(await rowsFirst.ingest(files)).toMatchObject({ upgraded: 1 });
  await journalFirst.ingest(files);
  expect(await journalFirst.ask("ingest", { path })).toMatchObject({ upgraded: 1 });
  expect(await graphRows(journalFirst.store)).toEqual(await graphRows(rowsFirst.store));

  for (const { ask, ingest, folder } of [rowsFirst, journalFirst]) {
    expect(await ask("ingest", { path })).toMatchObject({ duplicate: 1, upgraded: 0 });
    expect(await ingest(files)).toMatchObject({ duplicate: 1, upgraded: 0 });
    await ask("rebuild");
    expect(await ask("explain", { node_id: "run:r1" })).toMatchObject({
      verdict: "passed",
      environment: "prod",
      source: join(folder, "j.json"),
      faults: ["fault:tumult-net::inject_latency"],
      services: ["svc:db"],
    });
    expect((await ask("neighbors", { node_id: "exp:Slow database", rel: "evidences" })).edges).toHaveLength(1);

    expect(await ingest({ "e.toon": definitionOf(slow) })).toMatchObject({ upgraded: 1 });
    expect(await ask("explain", { node_id: "run:r1" })).toMatchObject({ services: ["svc:replica"] });
  }
});

it("warns of a run that starts more than a day from now", async () => {
  const inHours = (id, hours) => ({ id, at: new Date(Date.now() + hours * 3_600_000).toISOString() });
  const { warnings } = await testStore().add(slow, [inHours("soon", 23), inHours("late", 25)]);
  expect(warnings).toEqual([
    expect.stringMatching(/^run:late starts in the future.*chaosgraph forget/),
    expect.stringMatching(/^No check of/),
  ]);
});
