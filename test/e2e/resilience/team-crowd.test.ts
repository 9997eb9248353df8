import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { chaosgraph, start } from "../../support/command.ts";
import { drillDefinition, drillJournal } from "../../support/drill.ts";
import { connectTo } from "../../support/mcp.ts";
import { describePostgres, ownCluster, psql } from "../../support/postgres.ts";
import { scratch } from "../../support/scratch.ts";
import { teamServer } from "../../support/team.ts";

/** A client's share of the runs that are posted, and of the files of fifty that are pushed. `make soak` has 10,000 runs. */
const [POSTS, FILES] = process.env.CHAOSGRAPH_TEST_SOAK ? [250, 45] : [150, 8];
const RUNS = 4 * (POSTS + 50 * FILES);
const range = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => from + at);

describePostgres("two servers on one database", () => {
  it("store the runs from eight clients once each, through a crash of PostgreSQL", async ({ skip }) => {
    const cluster = (await ownCluster()) ?? skip("PostgreSQL, PgBouncer or OpenSSL is not installed.");
    const servers = await Promise.all([teamServer(cluster.url), teamServer(cluster.url)]);
    const agents = await Promise.all(servers.map(({ url }) => connectTo(url)));
    const countRuns = () => Promise.all(agents.map(({ call }) => call("tumult_chaosgraph_query", { kind: "journal" })));

    // Four clients post run by run, as Tumult does. Each also sends a fifth of its neighbour's runs.
    const acknowledged = new Set<string>();
    const errors = new Set<string>();
    let paused: Promise<unknown> | undefined;
    const posting = range(0, 4).map(async (client) => {
      for (const n of range(client * POSTS, (client + 1) * POSTS + POSTS / 5)) {
        for (const body = `{"journal":${drillJournal(n)},"experiment":${drillDefinition}}`; ; await sleep(50)) {
          await paused;
          const { status, error } = await servers[client % 2].post(body);
          if (status === 200) break;
          if (status !== 429) errors.add(`${status} ${error}`);
        }
        acknowledged.add(`drill-${n}`);
      }
    });
    await expect.poll(() => acknowledged.size, { timeout: 60_000, interval: 5 }).toBeGreaterThan(POSTS);
    await cluster.crash();

    // Four more push folders, overlapping likewise. They begin during the outage.
    const pushing = range(0, 4).map((client) => {
      const fifty = (at: number) => `[${range(at * 50, at * 50 + 50).map((n) => drillJournal(n))}]`;
      const first = (4 * POSTS) / 50 + client * FILES;
      const files = range(first, Math.min(RUNS / 50, first + FILES + 5));
      const folder = scratch(Object.fromEntries(files.map((at) => [`${at}.json`, fifty(at)])));
      return start(folder, ["ingest", ".", "--server", servers[client % 2].origin]);
    });
    for (const { printed } of pushing) await printed("stderr", /answered 503.*is not available.*Retrying/);
    for (const answer of await countRuns()) {
      expect(answer).toMatchObject({ isError: true, text: expect.stringContaining("is not available just now") });
    }
    const direct = await chaosgraph(scratch(), ["history", "--store", cluster.url]);
    expect(direct).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Error: .*is not available.*\n$/) });

    // Nothing is posted until we have looked, so that no second sending can hide a loss.
    const beforeCrash = [...acknowledged];
    paused = cluster.resume().then(() => psql(cluster.url, "SELECT run_id FROM chaosgraph_runs"));
    const survivors = new Set((await paused).map(({ run_id }) => run_id));
    expect(beforeCrash.filter((id) => !survivors.has(id))).toEqual([]);

    await Promise.all(posting);
    for (const { exited } of pushing) expect(await exited).toMatchObject({ code: 0 });
    expect(errors.size).toBeGreaterThan(0);
    for (const error of errors) expect(error).toMatch(/^503 postgres:\/\/chaosgraph@\S+ is not available just now/);
    expect(
      await psql(
        cluster.url,
        `SELECT count(*)::INT AS rows, count(DISTINCT run_id)::INT AS runs FROM chaosgraph_runs UNION ALL
         SELECT count(*)::INT, count(DISTINCT run_id)::INT FROM graph_edges WHERE rel = 'yielded'`,
      ),
    ).toEqual(Array(2).fill({ rows: RUNS, runs: RUNS }));
    expect((await countRuns()).map(({ result }) => result.count)).toEqual([RUNS, RUNS]);
  });
});
