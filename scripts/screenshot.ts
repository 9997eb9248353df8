// Makes the README's picture: the explorer's map of a made-up shop, with a broken dependency chosen.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import type { JsonObject } from "../src/base/json.ts";
import { launchChromium } from "./chromium.ts";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const PICTURE = fileURLToPath(new URL("../docs/images/explorer.png", import.meta.url));
const TODAY = "2026-12-01";
const WEEK_MS = 7 * 86_400_000;

const NEEDS: Readonly<Record<string, readonly string[]>> = {
  storefront: ["catalog", "checkout", "accounts"],
  "mobile-api": ["checkout", "accounts"],
  "back-office": ["refunds", "shipping"],
  catalog: ["search", "stock"],
  checkout: ["stock", "cart", "payments"],
  accounts: ["accounts-db"],
  refunds: ["payments"],
  shipping: ["queue"],
  cart: ["cache"],
  stock: ["stock-db"],
  payments: ["ledger", "queue"],
};

/** A title, its service and action, and a letter a week: passed, broke, or no run. */
const EXPERIMENTS = [
  ["Payments survive a slow ledger", "ledger", "inject_latency", "pppppppppbbb"],
  ["Payments survive a ledger restart", "ledger", "kill_process", "ppppbppppppp"],
  ["Checkout survives slow payments", "payments", "inject_latency", "pppppppp"],
  ["The cart survives the loss of its cache", "cache", "kill_process", "bbpppp"],
  ["Checkout survives a restart", "checkout", "kill_process", "pppp"],
  ["The storefront survives a busy CPU", "storefront", "stress_cpu", "ppp"],
  ["Stock survives a failover", "stock-db", "kill_process", "ppp"],
  ["The catalog survives slow search", "search", "inject_latency", "ppb"],
  ["Orders survive a stopped queue", "queue", "kill_process", "pp----------------"],
] as const;

/** A Chaos Toolkit journal, which carries its experiment. */
function journal([title, service, func]: (typeof EXPERIMENTS)[number], weeksAgo: number, met: boolean): JsonObject {
  const start = new Date(Date.parse(TODAY) - (weeksAgo + 0.2) * WEEK_MS).toISOString();
  const watched = Object.keys(NEEDS).find((caller) => NEEDS[caller]?.includes(service)) ?? service;
  const probe = {
    type: "probe",
    name: "orders-succeed",
    tolerance: 200,
    provider: { type: "http", url: `http://${watched}/health` },
  };
  const action = {
    type: "action",
    name: func,
    provider: { type: "python", module: "shop", func, arguments: { host: service } },
  };
  const hypothesis = (steady_state_met: boolean): JsonObject => ({
    steady_state_met,
    probes: [{ activity: probe, status: "succeeded", start, tolerance_met: steady_state_met }],
  });
  return {
    "chaoslib-version": "1.44.0",
    experiment: {
      title,
      tags: ["DORA:Art.25"],
      "steady-state-hypothesis": { title, probes: [probe] },
      method: [action],
    },
    start,
    end: start,
    status: "completed",
    deviated: !met,
    steady_states: { before: hypothesis(true), after: hypothesis(met) },
    run: [{ activity: action, status: "succeeded", start }],
    rollbacks: [],
  };
}

function fillStore(folder: string, store: string): void {
  const names = new Set([...Object.keys(NEEDS), ...Object.values(NEEDS).flat()]);
  const service = [...names].map((name) => ({ name, depends_on: NEEDS[name] ?? [] }));
  const journals = EXPERIMENTS.flatMap((one) =>
    [...one[3]].reverse().flatMap((mark, weeksAgo) => (mark === "-" ? [] : journal(one, weeksAgo, mark === "p"))),
  );
  writeFileSync(join(folder, "topology.toml"), stringify({ service }));
  writeFileSync(join(folder, "journals.json"), JSON.stringify(journals));
  for (const command of ["topology import topology.toml", "ingest journals.json"]) {
    execFileSync(process.execPath, [MAIN, ...command.split(" "), "--store", store], { cwd: folder });
  }
}

async function photograph(url: string): Promise<void> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 760 } });
    await page.goto(`${url}#/map?from=svc:payments&to=svc:ledger&as_of=${TODAY}`);
    await page.getByRole("link", { name: "Payments survive a slow ledger" }).waitFor();
    await page.screenshot({ path: PICTURE });
  } finally {
    await browser.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), "chaosgraph-screenshot-"));
try {
  const store = join(folder, "graph.duckdb");
  fillStore(folder, store);
  const server = spawn(process.execPath, [MAIN, "ui", "--port", "0", "--store", store]);
  try {
    const { value: line } = await createInterface(server.stderr)[Symbol.asyncIterator]().next();
    const [url] = /http:\S+/.exec(line) ?? [];
    if (!url) throw new Error(`The explorer did not start: ${line}`);
    await photograph(url);
    console.log(`Wrote ${PICTURE}`);
  } finally {
    server.kill();
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
