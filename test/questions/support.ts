import { onTestFinished, vi } from "vitest";
import { type Experiment, type RunOf, testStore } from "../support/test-store.ts";

export const TODAY = "2026-07-01T12:00:00Z";

/** An empty store on a day that stands still, with no plugin in reach. */
export function emptyStore() {
  const made = testStore();
  vi.stubEnv("HOME", made.folder);
  vi.stubEnv("TUMULT_PLUGIN_PATH", "");
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(TODAY), shouldAdvanceTime: true });
  onTestFinished(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });
  return made;
}

/** A run at 09:00 on a day of 2026, such as `06-30`. */
export const run = (id: string, day: string, status?: RunOf["status"], environment?: string): RunOf => ({
  id,
  at: `2026-${day}T09:00:00Z`,
  status,
  environment,
});

export const slow = (service: string, more: Partial<Experiment> = {}): Experiment => ({
  title: `Slow ${service}`,
  faults: [`tumult-net::inject_latency ${service}`],
  ...more,
});

export const ids = (items) => items.map(({ id }) => id);

export function topology(services: Record<string, readonly string[] | Record<string, unknown>>) {
  return Object.entries(services)
    .flatMap(([name, more]) => [
      "[[service]]",
      ...Object.entries({ name, ...(Array.isArray(more) ? { depends_on: more } : more) }).map(
        ([key, value]) => `${key} = ${JSON.stringify(value)}`,
      ),
      "",
    ])
    .join("\n");
}

export const SHOP_TOPOLOGY = topology({
  gateway: { tier: "edge", depends_on: ["checkout", "search"] },
  checkout: { tier: "service", owner: "payments", depends_on: ["ledger", "redis"] },
  search: { tier: "service", depends_on: ["redis"] },
  ledger: { tier: "service", owner: "payments", depends_on: ["postgres"] },
  postgres: { tier: "data" },
  redis: { tier: "data", aliases: ["shop-redis-*"] },
});

/** One experiment in each state. */
export const SHOP_RUNS: [Experiment, RunOf[]][] = [
  [
    slow("ledger:8080", { title: "Checkout survives a slow ledger", articles: ["Art. 25"] }),
    [
      run("ledger-1", "06-02", "completed", "production"),
      run("ledger-2", "06-16", "deviated", "production"),
      { ...run("ledger-3", "06-23", "deviated", "production"), rollbackFails: true },
      run("ledger-4", "06-24", "completed", "staging"),
    ],
  ],
  [
    { title: "Postgres fails over", faults: ["tumult-containers::kill-container postgres"], articles: ["Art. 11"] },
    [run("postgres-1", "02-10", "completed", "production")],
  ],
  [
    { title: "Carts outlive the cache", faults: ["sh docker pause shop-redis-1"], articles: ["Art. 25"] },
    [run("redis-1", "05-20", "completed", "production"), run("redis-2", "06-20", "completed", "production")],
  ],
  [
    { title: "Search loses a node", faults: ["tumult-containers::stop-container search"] },
    [run("search-1", "06-10", "unchecked", "production")],
  ],
];

export async function shop() {
  const made = emptyStore();
  await made.declare(SHOP_TOPOLOGY);
  await made.addAll(SHOP_RUNS);
  return made;
}
