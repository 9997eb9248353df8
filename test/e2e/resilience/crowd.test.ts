import { expect, it } from "vitest";
import { chaosgraphJson } from "../../support/command.ts";
import { peek } from "../../support/duckdb.ts";
import { connect } from "../../support/mcp.ts";
import { scratch } from "../../support/scratch.ts";
import { definitionOf, journalOf, manyRuns } from "../../support/test-store.ts";

const [WRITERS, SERVERS, RUNS_PER_FILE] = [8, 4, 10];
const ROUNDS = process.env.CHAOSGRAPH_TEST_SOAK ? 25 : 1;

const slow = { title: "Slow db", faults: ["tumult-net::inject_latency db:1"] };
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

it("serves four servers while eight processes ingest, starting from no file", {
  timeout: 120_000 + ROUNDS * 30_000,
}, async () => {
  const runs = manyRuns(WRITERS * ROUNDS * RUNS_PER_FILE, () => "deviated");
  const files = range(WRITERS * ROUNDS).map((file) => {
    const own = runs.slice(file * RUNS_PER_FILE, (file + 1) * RUNS_PER_FILE);
    return [`${file}.json`, `[${own.map((run) => journalOf(slow, run))}]`];
  });
  const folder = scratch({ ...Object.fromEntries(files), "slow.toon": definitionOf(slow) });
  const store = ["--store", "shared/graph.duckdb"];
  const servers = await Promise.all(range(SERVERS).map(() => connect(folder, { flags: store })));

  let acknowledged = 0;
  let writing = true;
  const writers = range(WRITERS).map(async (writer) => {
    for (const round of range(ROUNDS)) {
      // Each sends its neighbour's file too, so that two processes race for every run.
      const own = [writer, (writer + 1) % WRITERS].map((one) => `${round * WRITERS + one}.json`);
      const { ingested, duplicate } = await chaosgraphJson(folder, ["ingest", "slow.toon", ...own, ...store]);
      expect(ingested + duplicate).toBe(2 * RUNS_PER_FILE);
      acknowledged += ingested;
    }
  });
  const readers = servers.map(async ({ call }) => {
    for (let last = false; !last; await new Promise((resolve) => setTimeout(resolve, 20))) {
      last = !writing;
      const least = acknowledged;
      const { result, text, isError } = await call("tumult_chaosgraph_neighbors", { node_id: "exp:Slow db", depth: 2 });
      if (isError) {
        expect({ least, text }).toEqual({ least: 0, text: expect.stringMatching(/(store|node) not found/) });
        continue;
      }
      expect(result.notice).toBeUndefined();
      expect(result.runs.total).toBeGreaterThanOrEqual(least);
      expect(result.runs.total % RUNS_PER_FILE).toBe(0);
      const count = (rel: string) => result.edges.filter((edge) => edge.rel === rel).length;
      const shown = result.nodes.filter(({ kind }) => kind === "journal").length;
      expect(["yielded", "exhibited", "caused_by", "targets"].map(count)).toEqual([shown, shown, shown, 1]);
    }
  });
  const written = Promise.all(writers).finally(() => {
    writing = false;
  });
  await Promise.all([written, ...readers]);

  expect(acknowledged).toBe(runs.length);
  const [rows] = await peek(
    `${folder}/shared/graph.duckdb`,
    "SELECT count(*)::INT AS edges, count(DISTINCT run_id)::INT AS runs FROM graph_edges",
  );
  expect(rows).toEqual({ edges: 6 * runs.length, runs: runs.length });
});
