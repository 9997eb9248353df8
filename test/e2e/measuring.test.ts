import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { otlpOn, recordOn, TOPOLOGY } from "../measure/drill.ts";
import { measuredStore } from "../measure/measured-store.ts";
import { chaosgraph, chaosgraphJson, start } from "../support/command.ts";
import { describePrometheus, startPrometheus } from "../support/prometheus.ts";
import { scratch } from "../support/scratch.ts";
import { teamServer } from "../support/team.ts";

/** It calls the port that it is given, if any. Without an answer in time, it falls back or fails. */
const SERVICE = `
import { createServer } from "node:http";
import { Histogram, register } from ${JSON.stringify(import.meta.resolve("prom-client"))};
const [port, onFailure] = process.argv.slice(2);
const durations = new Histogram({ name: "http_request_duration_seconds", help: "-", labelNames: ["code"] });
const server = createServer(async ({ url }, response) => {
  if (url === "/metrics") return response.end(await register.metrics());
  const end = durations.startTimer();
  const call = () => fetch("http://127.0.0.1:" + port, { signal: AbortSignal.timeout(400) }).then((answer) => answer.text());
  const code = port ? await call().then(() => 200, () => Number(onFailure)) : 200;
  response.writeHead(code).end();
  end({ code });
}).listen(0, "127.0.0.1", () => console.log(server.address().port));`;

async function startService(folder: string, ...args: string[]) {
  const child = spawn(process.execPath, [join(folder, "service.mjs"), ...args]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const [port] = await once(child.stdout, "data");
  return { pid: child.pid, port: String(port).trim() };
}

const RECORD = ["record", "--title", "Lose the cache", "--hit", "cache", "--category", "outage"];

describePrometheus("with live services", () => {
  it("records a pause of one, and the measurement breaks one caller and proves another", async () => {
    const needsCache = (name: string) => `[[service]]\nname = "${name}"\ndepends_on = ["cache"]\nslow_ms = 5000\n`;
    const topology = `${needsCache("search")}${needsCache("cart")}[[service]]\nname = "cache"\n`;
    const folder = scratch({ "service.mjs": SERVICE, "topology.toml": topology });
    const cache = await startService(folder);
    const [search, cart] = [
      await startService(folder, cache.port, "503"),
      await startService(folder, cache.port, "200"),
    ];
    const scrape_configs = Object.entries({ cache, search, cart }).map(([job_name, { port }]) => ({
      job_name,
      scrape_interval: "1s",
      static_configs: [{ targets: [`127.0.0.1:${port}`] }],
    }));
    const prometheus = await startPrometheus([], { scrape_configs });
    const ask = ({ port }) => fetch(`http://127.0.0.1:${port}`).then((answer) => answer.text(), String);
    // The first calls of a process are slow, and would fail before any fault.
    for (const service of [search, cart, search, cart]) await ask(service);
    const load = setInterval(() => [search, cart].map(ask), 70);
    onTestFinished(() => clearInterval(load));
    await chaosgraphJson(folder, ["topology", "import", "topology.toml"]);
    const scrapes = async () => {
      const { data } = await (await fetch(`${prometheus}/api/v1/query?query=min(sum_over_time(up[1m]))`)).json();
      return Number(data.result[0]?.value[1] ?? 0);
    };
    await expect.poll(scrapes, { timeout: 60_000, interval: 500 }).toBeGreaterThan(7);

    const pause = ["sh", "-c", `kill -STOP ${cache.pid}; sleep 7; kill -CONT ${cache.pid}`];
    const { code, stdout, stderr } = await chaosgraph(folder, [...RECORD, "--prometheus", prometheus, "--", ...pause]);
    expect({ code, stderr }, stdout).toEqual({ code: 1, stderr: "" });
    expect(stdout).toMatch(/ broke: search: \d+ of \d+ requests failed/);
    const { dependencies } = await chaosgraphJson(folder, ["dependencies"]);
    const story = (await chaosgraph(folder, ["explain", "exp:Lose the cache"])).stdout;
    expect(
      dependencies.map(({ from, state }) => `${from} ${state}`),
      story,
    ).toEqual(["svc:search broke", "svc:cart survived"]);
    expect(dependencies[1].proofs, "the 7 s that the command took, rounded down").toMatchObject([
      { held_at: { duration_s: 5 } },
    ]);
  });
});

describePrometheus("run --prometheus", () => {
  it("measures the run that it made, or says why it cannot", async () => {
    const provider = { type: "process", path: "sh", arguments: ["-c", "sleep 0.1; ./stop-db"] };
    const method = [{ name: "stop-db", activity_type: "action", provider }];
    const rollbacks = [{ name: "start-db", activity_type: "action", provider: { type: "process", path: "true" } }];
    const folder = scratch({
      "lose-db.json": JSON.stringify({ title: "Lose db", target: { system: "db" }, method, rollbacks }),
    });
    writeFileSync(join(folder, "stop-db"), "#!/bin/sh\n", { mode: 0o755 });
    const { journal, measurement } = await chaosgraphJson(folder, [
      "run",
      "lose-db.json",
      "--prometheus",
      await startPrometheus([]),
    ]);
    expect(measurement.skipped).toEqual([
      { run: `run:${journal.experiment_id}`, reason: expect.stringContaining("no samples") },
    ]);
  });
});

describe("record", () => {
  const explain = (folder: string) => chaosgraphJson(folder, ["explain", "exp:Lose the cache"]);

  it("stores the fault with its size, and without the command's secrets or output", async () => {
    const folder = scratch();
    const command = ["sh", "-c", "echo attacking", "--password=hunter-two-secret"];
    const flags = ["--env", "staging", "--percent", "50", "--duration-s", "30", "--format", "json"];
    const { code, stdout, stderr } = await chaosgraph(folder, [...RECORD, ...flags, "--", ...command]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "attacking\n" });
    const { started_at, ended_at } = JSON.parse(stdout);
    expect(Date.parse(ended_at) - Date.parse(started_at)).toBe(30_000);
    const run = await explain(folder);
    expect(run).toMatchObject({ environment: "staging", verdict: "inconclusive", services: ["svc:cache"] });
    expect(run.size).toEqual([
      { fault: expect.stringContaining("--password=[redacted]"), percent: 50, duration_s: 30 },
    ]);
    expect(JSON.stringify(run)).not.toContain("hunter-two");
  });

  it("takes a command that fails for a fault that failed", async () => {
    const folder = scratch();
    expect((await chaosgraph(folder, [...RECORD, "--", "sh", "-c", "exit 3"])).code).toBe(1);
    expect(await explain(folder)).toMatchObject({ status: "failed", faults: [], reason: "the command exited with 3" });
  });

  it("passes a signal on, waits for the command to undo its fault, and stores the run as interrupted", async () => {
    const folder = scratch();
    const script = "trap 'echo undone > state; exit' TERM; (echo applied; exec sleep 100) & wait";
    const { child, exited, printed } = start(folder, [...RECORD, "--", "sh", "-c", script]);
    await printed("stderr", /applied/);
    child.kill("SIGTERM");
    expect((await exited).code).toBe(1);
    expect(readFileSync(join(folder, "state"), "utf8")).toBe("undone\n");
    expect(await explain(folder)).toMatchObject({ status: "interrupted", verdict: "inconclusive" });
  });

  it("finds a mistake in its flags before it runs anything", async () => {
    const { code, stderr } = await chaosgraph(scratch(), [...RECORD, "--prometheus", "here", "--", "echo", "applied"]);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^[^\n]*--prometheus must be an http or https address[^\n]*\n$/);
  });
});

it("sends a server a measurement with an operator's token alone", async () => {
  const { store, declare, add, ask } = measuredStore();
  await declare(TOPOLOGY);
  await add(recordOn(1));
  const tokens = ["viewer", "operator"]
    .map((role) => `[[tokens]]\ntoken = "${role}-token"\nrole = "${role}"\n`)
    .join("");
  const folder = scratch({ "tokens.toml": tokens, "traces.jsonl": otlpOn(1, ["api"]) });
  const { origin } = await teamServer(store, ["--auth-config", join(folder, "tokens.toml")]);
  const headers = { authorization: "Bearer viewer-token", "content-type": "application/json" };
  for (const path of ["measurements", "measurements/plan"])
    expect((await fetch(`${origin}/api/import/${path}`, { method: "POST", headers, body: "{}" })).status).toBe(403);
  const env = { CHAOSGRAPH_TOKEN: "operator-token" };
  expect(await chaosgraphJson(folder, ["measure", "traces.jsonl", "--server", origin], { env })).toMatchObject({
    measured: 1,
  });
  expect((await ask("explain", { node_id: "run:day-1" })).verdict).toBe("broke");
});

it("keeps what ingest stored when Prometheus refuses, and measures only the files' own runs", async () => {
  const times = new Set();
  const refusing = createServer(async (request, response) => {
    for await (const body of request)
      times.add(new Date(1000 * new URLSearchParams(String(body)).get("time")).getUTCDate());
    response.writeHead(503).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void refusing.close());
  await once(refusing, "listening");
  const { store, add, file, folder, ask } = measuredStore();
  await add(recordOn(1));
  const flags = ["--store", store, "--prometheus", `http://127.0.0.1:${refusing.address().port}`];
  const { code, stderr } = await chaosgraph(folder, ["ingest", file(JSON.stringify(recordOn(2))), ...flags]);
  expect([code, ...times]).toEqual([1, 2]);
  expect(stderr).toMatch(/answered with status 503.* What ran is stored/);
  expect((await ask("explain", { node_id: "run:day-2" })).verdict).toBe("inconclusive");
});

it("leaves each run whole when it is killed as it writes, and finishes the next time", async () => {
  const { store, declare, add, file, folder, ask } = measuredStore();
  const days = [1, 2, 3, 4];
  await declare(TOPOLOGY);
  await add(days.map((day) => recordOn(day)));
  const paths = days.map((day) => file(otlpOn(day, ["api"])));
  await ask("measure", { paths: paths.slice(0, 2) });
  const before = readFileSync(store);
  const { child, exited } = start(folder, ["measure", ...paths, "--again", "--store", store]);
  const isWriting = () => existsSync(`${store}.wal`) || !readFileSync(store).equals(before);
  while (child.exitCode === null && !isWriting()) await sleep(2);
  child.kill("SIGKILL");
  await exited;

  const verdicts = async () => {
    const runs = [];
    for (const day of days) runs.push(await ask("explain", { node_id: `run:day-${day}` }));
    return runs.map(({ verdict, measured }) => `${verdict} ${measured?.length}`).join();
  };
  expect(await verdicts()).toMatch(/^broke 3,broke 3,(broke 3,broke 3|inconclusive undefined,inconclusive undefined)$/);
  await ask("measure", { paths });
  expect(await verdicts()).toBe("broke 3,broke 3,broke 3,broke 3");
});
