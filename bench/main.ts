import { statSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { indexBy } from "../src/base/collections.ts";
import { judgeSlowest, printTimings, QUESTIONS, type Subject, TARGETED, timeQuestions } from "./answers.ts";
import { measureBreadth } from "./breadth.ts";
import { compareDesigns } from "./comparison.ts";
import { measureCypher } from "./cypher.ts";
import { timePrometheusMeasuring, timeTraceMeasuring } from "./measure.ts";
import { withPostgresCopy } from "./postgres.ts";
import { rival, serve, startServer, timed } from "./processes.ts";
import { measurePush } from "./push.ts";
import { storeOf } from "./stores.ts";
import { Budgets, figure, median, printTable } from "./table.ts";
import { measureTraces } from "./traces.ts";
import { measureIngest, measureSmallWrites } from "./writes.ts";

// Prints Markdown tables, and exits with 1 if a budget is missed. docs/performance.md gives the method.

const { values: flags } = parseArgs({ options: { million: { type: "boolean" }, only: { type: "string" } } });
const sizes = flags.million ? [1_000, 100_000, 1_000_000] : [1_000, 100_000];
const nameOf = (runs: number): string => `${figure(runs)} runs`;
const SERVER_MB = 500;
/** These do more work than the rest. In one row with them, they would hide another question's miss. */
const ROW_OF_ITS_OWN: Readonly<Record<string, string>> = {
  "`explain`": "Warm questions that read a stored run",
  "`topology recommend`, past the open breaks": "Warm questions that rank every finding",
};
const budgets = new Budgets();
const others: string[][] = [];

async function measureAnswers(postgres: string | undefined): Promise<void> {
  const noop = await startServer([rival("noop")]);
  const subjects: Subject[] = [];
  for (const runs of sizes) subjects.push({ name: nameOf(runs), server: await serve(await storeOf(runs)) });
  if (postgres) subjects.push({ name: "PostgreSQL, 100,000 runs", server: await serve(postgres) });
  const timings = await timeQuestions(noop, subjects);
  printTimings(timings, subjects);

  const subject = nameOf(100_000);
  const within = (times: number): typeof timings => timings.filter(({ question }) => question.budget === times);
  judgeSlowest(budgets, "Warm lookups at 100,000 runs", within(3), { subject, times: 3 });
  const byRow = indexBy(within(20), ({ question }) => [ROW_OF_ITS_OWN[question.label] ?? "Other warm questions"]);
  for (const [row, some] of byRow) judgeSlowest(budgets, row, some, { subject, times: 20 });
  const [slowest] = timings
    .filter(({ question }) => question.budget === "cold")
    .map(({ question, rounds }) => ({
      ...question,
      ms: median(rounds.flatMap(({ times }) => times.get(subject) ?? [])),
    }))
    .sort((a, b) => b.ms - a.ms);
  if (slowest) budgets.relative(slowest.label, slowest.ms, await coldStartMs(), 0.2, "a cold start");
  if (flags.million)
    judgeSlowest(budgets, "Warm questions at 1,000,000 runs", [...within(3), ...within(20)], {
      subject: nameOf(1e6),
      base: nameOf(1e3),
      times: 1.5,
    });
  if (postgres)
    judgeSlowest(budgets, "Warm lookups on PostgreSQL", within(3), { subject: "PostgreSQL, 100,000 runs", times: 10 });

  const tokens = Math.max(...timings.flatMap((timing) => Object.values(timing.tokens)));
  budgets.absolute("The largest default answer", tokens, 2_000, "tokens");
  const { tools = [] } = (await subjects[0]?.server.client.listTools()) ?? {};
  const listing = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  budgets.absolute(`The list of ${tools.length} reading tools`, countTokens(JSON.stringify(listing)), 2_200, "tokens");
  const instructions = subjects[0]?.server.client.getInstructions() ?? "";
  const inAll = countTokens(JSON.stringify(listing)) + countTokens(instructions);
  budgets.absolute("The list and the instructions", inAll, 2_400, "tokens");

  await noop.stop();
  for (const { name, server } of subjects) {
    const peak = await server.stop();
    const what = `Peak server memory at ${name}, without Cypher's process`;
    if (name === subject) budgets.absolute(what, peak, SERVER_MB, "MB");
    else others.push([what, `${figure(peak)} MB`]);
  }
}

async function coldStartMs(): Promise<number> {
  const [store, times]: [string, number[]] = [await storeOf(100_000), []];
  for (let n = 0; n < 3; n++) {
    const { ms, value } = await timed(async () => {
      const server = await serve(store);
      await server.call(TARGETED.tool, TARGETED.args(n));
      return server;
    });
    times.push(ms);
    await value.stop();
  }
  return median(times);
}

async function measureEndurance(): Promise<void> {
  const server = await serve(await storeOf(100_000));
  const lookups = QUESTIONS.filter(({ budget }) => budget === 3);
  let next = 0;
  let most = 0;
  async function callUntil(end: number): Promise<void> {
    while (next < end) {
      const n = next++;
      // Memory rises and falls with garbage collection, so one reading would say little.
      if (n % 250 === 249) most = Math.max(most, server.residentMb());
      const question = QUESTIONS[n % 500] ?? lookups[n % lookups.length];
      if (question) await server.call(question.tool, question.args(n >> 3));
    }
  }
  // Nothing is timed here, so two calls are in flight: the server answers one while the client checks the other.
  await Promise.all([callUntil(20_000), callUntil(20_000)]);
  const settled = most;
  await Promise.all([callUntil(100_000), callUntil(100_000)]);
  budgets.absolute(
    "Most server memory in 100,000 calls, against 1.1 × that in the first 20,000",
    most,
    1.1 * settled,
    "MB",
  );
  budgets.absolute("Peak server memory in those calls", await server.stop(), SERVER_MB, "MB");
}

const PARTS: Readonly<Record<string, () => Promise<unknown>>> = {
  designs: () => compareDesigns(sizes),
  answers: async () => withPostgresCopy(await storeOf(100_000), measureAnswers),
  endurance: measureEndurance,
  writes: async () => others.push(...(await measureSmallWrites(budgets))),
  push: () => measurePush(budgets),
  breadth: () => measureBreadth(budgets),
  traces: () => measureTraces(budgets),
  prometheus: () => timePrometheusMeasuring(budgets),
  spans: () => timeTraceMeasuring(budgets),
  cypher: () => measureCypher(budgets),
  ingest: async () => others.push(...(await measureIngest(budgets, flags.million ?? false))),
};

const chosen = flags.only?.split(",") ?? Object.keys(PARTS);
if (!chosen.every((part) => part in PARTS)) throw new Error(`--only takes some of: ${Object.keys(PARTS).join(",")}`);
console.log(
  `Node ${process.versions.node} on ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}.`,
);
for (const runs of chosen.includes("answers") ? sizes : [])
  others.push([`Store of ${nameOf(runs)}`, `${figure(statSync(await storeOf(runs)).size / 2 ** 20)} MB`]);
for (const part of chosen) await PARTS[part]?.();
budgets.print();
printTable("Without a budget", ["What", "Measured"], others);
process.exitCode = budgets.missed > 0 ? 1 : 0;
