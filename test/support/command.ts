import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { whenDone } from "./lifetime.ts";

/** The built command. */
export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export interface Launch {
  readonly env?: Record<string, string>;
  /** Another script in place of the built command. */
  readonly main?: string;
}

/** Node reads the extra certificates at every start, and no test trusts them. */
const NOT_INHERITED = /^(CHAOSGRAPH_|TUMULT_|NODE_EXTRA_CA_CERTS$)/;

/** An environment in which every default store lies under `home`. */
export function isolatedEnv(home: string, extra: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home, ...extra } as Record<string, string>;
}

/** Starts the command with `folder` as its working directory and its home. It is killed if it outlives the test. */
export function start(folder: string, args: readonly string[], { env, main = MAIN }: Launch = {}) {
  const child = spawn(process.execPath, [main, ...args], { cwd: folder, env: isolatedEnv(folder, env) });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  // The command may exit without reading its input.
  child.stdin.on("error", () => {});
  const exited = once(child, "close").then(([code]) => ({ code: code as number | null, ...output }));
  whenDone(async () => {
    child.kill("SIGKILL");
    await exited;
  });

  /** Waits until the command has printed something that matches. */
  async function printed(name: "stdout" | "stderr", pattern: RegExp) {
    await expect.poll(() => output[name], { timeout: 60_000, interval: 20 }).toMatch(pattern);
    return output[name].match(pattern) as RegExpMatchArray;
  }
  return { child, exited, printed };
}

/** Runs the command to its end, and gives `{ code, stdout, stderr }`. */
export function chaosgraph(folder: string, args: readonly string[], launch: Launch & { input?: string } = {}) {
  const { child, exited } = start(folder, args, launch);
  child.stdin.end(launch.input);
  return exited;
}

/** The structured result of a command that must succeed. */
export async function chaosgraphJson(
  folder: string,
  args: readonly string[],
  launch: Launch & { input?: string } = {},
) {
  const { code, stdout, stderr } = await chaosgraph(folder, [...args, "--format", "json"], launch);
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}

/** The real shells around two sample tools, `echo` and `hold`. */
export const SAMPLE: Launch = { main: fileURLToPath(new URL("./sample-command.mjs", import.meta.url)) };
