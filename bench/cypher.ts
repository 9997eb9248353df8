import { rmSync } from "node:fs";
import { join } from "node:path";
import { TARGETED } from "./answers.ts";
import { CHAOSGRAPH, runNode, type Server, serve, timed, WORK } from "./processes.ts";
import { copyOf } from "./stores.ts";
import { type Budgets, median } from "./table.ts";
import { writeJournals } from "./workload.ts";

const RUNS = 100_000;
const ROUNDS = 5;
const WRITES_A_ROUND = 2;
const QUERY = "MATCH (:experiment)-[:yielded]->(j:journal) RETURN j.verdict, count(j)";

/** The first query over runs on a server that has started, and the same after another process has added one run. */
export async function measureCypher(budgets: Budgets): Promise<void> {
  const folder = join(WORK, "journals-cypher");
  rmSync(folder, { recursive: true, force: true });
  writeJournals(folder, RUNS, RUNS + ROUNDS * WRITES_A_ROUND, RUNS);
  const store = await copyOf(RUNS);

  const [starts, firsts, catchUps]: [number[], number[], number[]] = [[], [], []];
  let runs = RUNS;
  for (let round = 0; round < ROUNDS; round++) {
    const { ms, value: server } = await timed(async () => {
      const started = await serve(store);
      await started.call(TARGETED.tool, TARGETED.args(0));
      return started;
    });
    starts.push(ms);
    try {
      firsts.push(await timeCount(server, runs));
      for (let write = 0; write < WRITES_A_ROUND; write++) {
        await runNode(CHAOSGRAPH, "ingest", join(folder, `runs-${RUNS / 1000}/${runs}.journal.toon`), "--store", store);
        catchUps.push(await timeCount(server, ++runs));
      }
    } finally {
      await server.stop();
    }
  }
  budgets.relative("The first Cypher query over 100,000 runs", median(firsts), median(starts), 8, "a cold start");
  budgets.relative("That query after a write of one run", median(catchUps), median(starts), 1, "a cold start");
}

async function timeCount(server: Server, expected: number): Promise<number> {
  const { ms, value } = await timed(() => server.call("tumult_chaosgraph_cypher", { query: QUERY }));
  const { rows } = value.structured as { rows: [string, number][] };
  const counted = rows.reduce((sum, [, count]) => sum + count, 0);
  if (counted !== expected) throw new Error(`Cypher counted ${counted} runs of ${expected}`);
  return ms;
}
