import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { scratch } from "../../support/scratch.ts";
import { journalOf, testStore } from "../../support/test-store.ts";

// Every release must open this store, whole. Never make it again: a new format gets a fixture of its own. It is what
// format 1 made of the files beside it, by `ingest`, `ingest gameday.json --env staging` and `topology import`.
const FIXTURES = fileURLToPath(new URL("../../fixtures/format-1", import.meta.url));
const as_of = "2026-03-31";

function released() {
  const bytes = gunzipSync(readFileSync(join(FIXTURES, "graph.duckdb.gz")));
  return { bytes, ...testStore(join(scratch({ "graph.duckdb": bytes }), "graph.duckdb")) };
}

describe.each(["as it is", "after a rebuild"])("a store of format 1, %s", (when) => {
  it("has its runs, their details, its corrections and its topology", async () => {
    const { ask } = released();
    if (when === "after a rebuild") expect(await ask("rebuild")).toEqual({ rebuilt: 5 });

    expect((await ask("query", { kind: "journal" })).nodes.map(({ id, verdict }) => `${id} ${verdict}`)).toEqual([
      "run:ledger-2 broke",
      "run:gameday-1 passed",
      "run:unpaired passed",
      "run:cache-1 broke",
      "run:ledger-1 passed",
    ]);
    expect(await ask("explain", { node_id: "run:ledger-2" })).toMatchObject({
      environment: "production",
      services: ["svc:ledger"],
      caused_by: ["fault:tumult-net::inject_latency"],
      failed_checks: [{ name: "healthy", observed: "down", expected: "regex /ok/" }],
      failed_rollbacks: [{ name: "undo" }],
      last_pass: { run: "run:ledger-1" },
      digest: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
    expect(await ask("explain", { node_id: "exp:Carts outlive the cache" })).toMatchObject({ services: ["svc:redis"] });
    expect((await ask("blast-radius", { node_id: "orders-db", as_of, environment: "staging" })).services).toMatchObject(
      [
        { id: "svc:orders-db", state: "passed" },
        { id: "svc:checkout", state: "untested" },
      ],
    );
    expect((await ask("topology lineage", { as_of })).counts).toMatchObject({ broken: 1, evidenced: 1 });
  });
});

it("reads a store of format 1 without changing it", async () => {
  const { ask, bytes, store } = released();
  expect((await ask("history", { as_of })).count).toBe(4);
  expect(readFileSync(store).equals(bytes)).toBe(true);
});

it("adds to a store of format 1, which knows its runs and remembers its definitions", async () => {
  const { ask, ingest } = released();
  const journal = journalOf(
    { title: "Cache pause", faults: ["sh true"] },
    { id: "cache-2", at: "2026-03-09T09:00:00Z" },
  );
  expect(await ingest({ "cache-2.json": journal })).toMatchObject({ ingested: 1 });
  expect((await ask("explain", { node_id: "run:cache-2" })).services).toEqual(["svc:redis"]);
  // The new run is upgraded too, since its definition is read again.
  expect(await ask("ingest", { path: FIXTURES })).toMatchObject({ ingested: 0, duplicate: 0, upgraded: 6 });
  expect(await ask("ingest", { path: FIXTURES })).toMatchObject({
    ingested: 0,
    duplicate: 5,
    upgraded: 0,
    refused: [],
  });
});
