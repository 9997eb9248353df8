import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { runExperiment } from "../../src/tools/catalog/run-experiment.ts";
import { callTool } from "../../src/tools/tool.ts";
import { Workspace } from "../../src/tools/workspace.ts";
import { scratch } from "../support/scratch.ts";

export const shell = (script: string, rest = {}) => ({
  type: "process",
  path: "sh",
  arguments: ["-c", script],
  ...rest,
});

export const action = (name: string, provider: string | object, rest = {}) => ({
  name,
  activity_type: "action",
  provider: typeof provider === "string" ? shell(provider) : provider,
  ...rest,
});

export const probe = (name: string, provider: string | object, value: unknown = "up") =>
  action(name, provider, { activity_type: "probe", tolerance: { type: "exact", value } });

export const net = (name: string, input: object) => ({
  type: "native",
  plugin: "tumult-net",
  function: name,
  arguments: input,
});

/** The system under test is a folder, which is healthy while it has no file called `down`. */
export const health = probe("healthy", "test -e down && echo down || echo up");

export const drill = (rest = {}) => ({
  title: "Drill",
  target: { system: "shop" },
  steady_state_hypothesis: { title: "It is up", probes: [health] },
  method: [action("poke", "touch poked")],
  rollbacks: [action("mend", "rm -f down; touch mended")],
  recovery: { window_s: 0 },
  ...rest,
});

/** Runs an experiment in this process, confined to a scratch folder that also holds the store. */
export function stage(experiment: object, files = {}) {
  const folder = scratch({ "drill.json": JSON.stringify(experiment), ...files });
  const workspace = new Workspace({ root: folder, store: join(folder, "graph.duckdb") });
  onTestFinished(() => workspace.close());
  const ask = (tool, args, options = {}) => callTool(tool, args, workspace, options);
  const run = async (args = {}, options = {}) => {
    const { result, text } = await ask(runExperiment, { experiment_path: "drill.json", ...args }, options);
    return { ...result, text };
  };
  return { folder, run, ask, has: (name: string) => existsSync(join(folder, name)) };
}

export function setEnv(values: Record<string, string>) {
  for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export const outputs = ({ journal }) => journal.method_results.map(({ output }) => output);
export const later = (provider) => ({ method: [action("first", "touch ran"), action("second", provider)] });

/** The process id that a step wrote to a file, once it is there. */
export async function pidIn(folder: string, name: string) {
  const read = () => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  await expect.poll(read, { timeout: 60_000, interval: 10 }).toMatch(/^\d+\n/);
  return Number(read());
}

/** An orphan that nobody has reaped yet is dead too. */
export function isAlive(pid: number) {
  if (existsSync("/proc/self")) {
    try {
      return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    } catch {
      return false;
    }
  }
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

let portsGiven = 0;

/** From a range of this worker's own, below those that the system hands to other tests' servers at any moment. */
export async function freePort() {
  for (;;) {
    const port = 20_000 + 100 * (Number(process.env.VITEST_POOL_ID) % 100) + (portsGiven++ % 100);
    const server = createServer().listen(port, "127.0.0.1");
    if (await once(server, "listening").catch(() => false)) return once(server.close(), "close").then(() => port);
  }
}

export async function isListening(port: number) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
