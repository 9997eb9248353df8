import { stringify } from "smol-toml";
import { sql } from "../support/duckdb.ts";
import { testStore } from "../support/test-store.ts";

export const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

export const SLOW_DB = {
  title: "Slow database",
  faults: ["tumult-net::inject_latency db:5432"],
  articles: ["Art. 25"],
};
export const PAUSED_API = { title: "Paused API", faults: ["sh docker pause api"], articles: ["Art. 25", "Art. 11"] };
const OLD_CACHE = { title: "Cache loss", faults: ["sh docker kill cache"], articles: ["Art. 11"] };

/** web needs api, which needs db and cache. db regressed in production, api passes, cache is stale, web is untested. */
export async function shop() {
  const made = testStore();
  await made.declare(`
    [[service]]
    name = "web"
    depends_on = ["api"]
    [[service]]
    name = "api"
    depends_on = ["db", "cache"]
    [[service]]
    name = "db"
    owner = "storage"
    [[service]]
    name = "cache"`);
  await made.addAll([
    [
      SLOW_DB,
      [
        { id: "db-1", at: daysAgo(20), environment: "production" },
        { id: "db-2", at: daysAgo(10), environment: "production", status: "deviated", rollbackFails: true },
        { id: "db-3", at: daysAgo(5), environment: "staging" },
      ],
    ],
    [PAUSED_API, [{ id: "api-1", at: daysAgo(3) }]],
    [OLD_CACHE, [{ id: "cache-1", at: daysAgo(200) }]],
  ]);
  return made;
}

export const ODD_NAMES = [
  `<img src=x onerror="document.title='run'"></td></svg><script>alert(1)</script>`,
  `"quotes" 'and' &amp; #hash?x=1&y %41 \\ ]`,
  "قاعدة البيانات تنجو من البطء שלום",
  "W".repeat(300),
  "=1+1",
];

/** The oddest that ingest and topology import take for a service. */
export const ODD_TARGETS = ["&lt;b&gt; %41", "a, b; c", "قاعدة البيانات", "W".repeat(253), "+1+1"];

/**
 * For each odd name, an experiment with that title which broke an odd target, and a service of that very name, such as
 * another tool may have left in the store.
 */
export async function oddShop() {
  const made = testStore();
  const service = ODD_TARGETS.map((name, at) => ({
    name,
    owner: ODD_NAMES[at],
    depends_on: ODD_TARGETS.slice(at + 1, at + 2),
    aliases: [`odd-${at}`],
  }));
  await made.declare(stringify({ service }));
  await made.addAll(
    ODD_NAMES.map((title, at) => [
      { title, faults: [`sh docker pause odd-${at}`], articles: ["Art. 25"] },
      [{ id: `odd-${at}`, at: daysAgo(at + 1), status: "deviated", environment: title }],
    ]),
  );
  const rows = ODD_NAMES.map((name) => `($$svc:${name}$$, 'service', $$${name}$$, '{"declared": true}')`);
  await sql(made.store, `INSERT INTO graph_nodes VALUES ${rows.join(", ")}`);
  return made;
}
