import { emptyStore, topology } from "../questions/support.ts";

// A company of 20 services and 20 experiments, run weekly in two environments for the half year up to TODAY.

const owned = (owner: string, services: Record<string, [tier: string, ...needs: string[]]>) =>
  Object.entries(services).map(([name, [tier, ...depends_on]]) => [name, { owner, tier, depends_on }]);

const TOPOLOGY = topology(
  Object.fromEntries([
    ...owned("platform", {
      gateway: ["edge", "checkout", "search", "accounts"],
      mailer: ["service", "queue"],
      queue: ["data"],
      metrics: ["service"],
    }),
    ...owned("shop", {
      checkout: ["service", "cart", "payments", "stock"],
      cart: ["service", "redis"],
      redis: ["data"],
      stock: ["service", "stock-db"],
      "stock-db": ["data"],
    }),
    ...owned("money", {
      payments: ["service", "ledger", "fraud"],
      ledger: ["service", "ledger-db"],
      "ledger-db": ["data"],
      fraud: ["service"],
      invoices: ["service", "ledger-db"],
    }),
    ...owned("discovery", {
      search: ["service", "index", "catalog"],
      index: ["data"],
      catalog: ["service", "catalog-db"],
      "catalog-db": ["data"],
    }),
    ...owned("identity", { accounts: ["service", "sessions"], sessions: ["data"] }),
  ]),
);

const WEEKS = 26;
/** Week 25 is Monday 29 June 2026. */
const startOf = (week: number, hour: number) => new Date(Date.UTC(2026, 0, 5 + 7 * week, hour)).toISOString();

interface Drill {
  readonly hit: string;
  readonly watch?: string;
  readonly ms?: number | ((week: number) => number);
  readonly fails?: (week: number, environment: string) => boolean;
  readonly recovery?: (week: number, environment: string) => number;
  readonly until?: number;
  readonly tags?: readonly string[];
}

const DRILLS: Record<string, Drill> = {
  "Payments survive a slow ledger": {
    hit: "ledger",
    watch: "payments",
    ms: (week) => (week === 22 || week === 23 ? 800 : 200),
    fails: (week, environment) => environment === "production" && (week === 22 || week === 23),
    tags: ["DORA:Art.25"],
  },
  "Carts outlive the cache": {
    hit: "redis",
    watch: "cart",
    fails: (week, environment) => week === 25 && environment === "production",
  },
  "Stock fails over": {
    hit: "stock-db",
    watch: "stock",
    fails: (week, environment) => week >= 21 && week < 25 && environment === "staging",
    tags: ["DORA:Art.11"],
  },
  "Search loses its index": {
    hit: "index",
    watch: "search",
    fails: (week, environment) => environment === "staging" && [18, 20, 22].includes(week),
  },
  "Ledger fails over": {
    hit: "ledger-db",
    watch: "ledger",
    recovery: (week, environment) => (environment === "production" && week > 22 ? 41 : 12) + (week % 3),
    tags: ["DORA:Art.11"],
  },
  "Kill the mailer": { hit: "mailer" },
  "Sessions restart": { hit: "sessions", watch: "accounts", until: 6 },
  "Checkout survives slow carts": { hit: "cart", watch: "checkout", ms: 300 },
  "Checkout survives losing carts": { hit: "cart", watch: "checkout" },
  "Checkout survives slow stock": { hit: "stock", watch: "checkout", ms: 500 },
  "Checkout loses an instance": { hit: "checkout", watch: "gateway" },
  "Search loses an instance": { hit: "search", watch: "gateway" },
  "Search is slow": { hit: "search", watch: "gateway", ms: 400 },
  "Catalog loses an instance": { hit: "catalog", watch: "search" },
  "Catalog is slow": { hit: "catalog", watch: "search", ms: 250 },
  "Catalog fails over": { hit: "catalog-db", watch: "catalog" },
  "Accounts lose an instance": { hit: "accounts", watch: "gateway" },
  "Accounts are slow": { hit: "accounts", watch: "gateway", ms: 150 },
  "Gateway loses an instance": { hit: "gateway", watch: "gateway" },
};

function records() {
  return Object.entries(DRILLS).flatMap(([title, { hit, watch, ms, fails, recovery, until = WEEKS, tags }], number) =>
    Array.from({ length: until }).flatMap((_, week) =>
      ["staging", "production"].map((environment, later) => {
        const passed = !fails?.(week, environment);
        const latency_ms = typeof ms === "function" ? ms(week) : ms;
        return {
          chaosgraph_run: 1,
          title,
          environment,
          started_at: startOf(week, 9 + later),
          faults: [
            { services: [hit], ...(latency_ms ? { name: "add latency", size: { latency_ms } } : { name: "kill" }) },
          ],
          checks: watch
            ? [{ name: "answers-200", services: [watch], phase: "during", passed, observed: passed ? 200 : 504 }]
            : [],
          // Without a trend, times scatter between 4 s and 14 s.
          recovery_s: passed ? (recovery?.(week, environment) ?? 4 + ((week * 7 + number * 3) % 11)) : undefined,
          tags,
        };
      }),
    ),
  );
}

/** A Run record has no rollbacks, so this one is Chaos Toolkit's. */
function partition(week: number) {
  const start = startOf(week, 14);
  const action = (name: string, verb: string) => ({
    type: "action",
    name,
    provider: { type: "process", path: "docker", arguments: ["network", verb, "shop", "queue"] },
  });
  const [cut, rejoin] = [action("disconnect", "disconnect"), action("reconnect", "connect")];
  const probe = {
    type: "probe",
    name: "mail-is-accepted",
    tolerance: 200,
    provider: { type: "http", url: "http://mailer/health" },
  };
  const result = (activity, status) => ({
    activity,
    status: "succeeded",
    start,
    end: start,
    output: { status, stdout: "", stderr: status === 1 ? "no such network" : "" },
  });
  const state = { steady_state_met: true, probes: [{ ...result(probe, 200), tolerance_met: true }] };
  return {
    "chaoslib-version": "1.45.0",
    experiment: {
      title: "Mail outlasts a partition",
      "steady-state-hypothesis": { probes: [probe] },
      method: [cut],
      rollbacks: [rejoin],
    },
    start,
    end: start,
    status: "completed",
    deviated: false,
    steady_states: { before: state, after: state, during: [] },
    run: [result(cut, 0)],
    rollbacks: [result(rejoin, week === 23 ? 1 : 0)],
  };
}

export async function company() {
  const store = emptyStore();
  await store.declare(TOPOLOGY);
  await store.ingest({
    "runs.jsonl": records()
      .map((record) => JSON.stringify(record))
      .join("\n"),
  });
  await store.ingest({ "partitions.json": JSON.stringify([15, 19, 23].map(partition)) }, { environment: "staging" });
  return store;
}
