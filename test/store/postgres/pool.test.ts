import { expect, it } from "vitest";
import { ownCluster, psql } from "../../support/postgres.ts";
import { everyAnswer, filled, SLOW } from "../../support/team.ts";
import { manyRuns, testStore } from "../../support/test-store.ts";

it("works behind PgBouncer in transaction mode, with a schema too, and says which options cannot", async ({ skip }) => {
  const cluster = await ownCluster();
  if (!cluster) return skip("PostgreSQL, PgBouncer or OpenSSL is not installed.");
  const pooled = await cluster.pool();
  await psql(cluster.url, "CREATE SCHEMA chaos");
  const inSchema = `${pooled}?options=-csearch_path=chaos`;
  const source = await filled();
  await source.ask("store copy", { from: source.store, to: inSchema });
  expect(await everyAnswer(testStore(inSchema))).toEqual(await everyAnswer(source));

  // More writers than the pooler has connections, on two stores that share them.
  const writers = [pooled, inSchema].flatMap((url) => [1, 2, 3].map((seed) => ({ seed, store: testStore(url) })));
  await Promise.all(writers.map(({ seed, store }) => store.add(SLOW, manyRuns(5, undefined, 10 + seed))));
  const counts =
    "SELECT (SELECT count(*) FROM public.chaosgraph_runs) AS bare, (SELECT count(*) FROM chaos.chaosgraph_runs) AS own";
  expect(await psql(cluster.url, counts)).toEqual([{ bare: "15", own: "30" }]);
  expect(await testStore(inSchema).ask("query", { kind: "journal" })).toMatchObject({ count: 30 });

  await expect(testStore(`${pooled}?options=-cwork_mem=8MB`).ask("history")).rejects.toThrow(/ALTER ROLE/);
});
