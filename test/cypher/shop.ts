import { testStore } from "../support/test-store.ts";

// A small shop as plain facts, from which the tests work out their answers without the graph.

export const SERVICES = [
  { name: "web", tier: "edge", owner: "front", needs: ["api", "cache"] },
  { name: "api", tier: "service", owner: "core", needs: ["db", "cache", "queue"] },
  { name: "worker", tier: "service", owner: "core", needs: ["queue", "db"] },
  { name: "queue", tier: "data", needs: ["worker"] },
  { name: "cache", tier: "data", owner: "platform", needs: [] },
  { name: "db", tier: "data", owner: "platform", needs: [] },
  { name: "mail", needs: [] },
] as { name: string; tier?: string; owner?: string; needs: string[] }[];

export const [LATENCY, LOSS] = ["tumult-net::inject_latency", "tumult-net::inject_packet_loss"];

export const EXPERIMENTS = [
  { title: "Slow db", fault: LATENCY, on: "db", article: "Art. 25", runs: "completed completed deviated" },
  { title: "Slow web", fault: LATENCY, on: "web", article: "Art. 25", runs: "completed completed completed completed" },
  { title: "Lossy api", fault: LOSS, on: "api", article: "Art. 24", runs: "deviated halted" },
  { title: "Lossy db", fault: LOSS, on: "db", runs: "deviated completed" },
  { title: "Slow cache", fault: LATENCY, on: "cache", runs: "aborted" },
] as { title: string; fault: string; on: string; article?: string; runs: string }[];

/** Within the last few weeks, so that no pass is stale. */
export const FIRST_DAY = Date.now() - (Date.now() % 86_400_000) - 20 * 86_400_000;

export const RUNS = EXPERIMENTS.flatMap((experiment) =>
  experiment.runs.split(" ").map((status) => ({ experiment, status })),
).map((run, day) => ({
  ...run,
  id: `r${String(day).padStart(2, "0")}`,
  at: new Date(FIRST_DAY + day * 86_400_000).toISOString().replace(".000", ""),
  environment: day % 2 === 0 ? "prod" : undefined,
}));

export const TOPOLOGY = SERVICES.map(({ needs, ...service }) =>
  [
    "[[service]]",
    ...Object.entries({ ...service, depends_on: needs }).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
  ].join("\n"),
).join("\n");

export async function shop() {
  const store = testStore();
  const experiments = EXPERIMENTS.map((experiment) => {
    const { title, fault, on, article } = experiment;
    const runs = RUNS.filter((run) => run.experiment === experiment);
    return [{ title, faults: [`${fault} ${on}:80`], articles: article ? [article] : undefined }, runs];
  });
  await store.addAll(experiments as never);
  await store.declare(TOPOLOGY);
  const rows = async (query: string, params = {}) => (await store.ask("cypher", { query, params })).rows as unknown[][];
  return { ...store, rows };
}
