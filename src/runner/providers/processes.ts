import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, orElse } from "../../base/errors.ts";
import { pause } from "../clock.ts";

export interface ProcessCommand {
  readonly path: string;
  readonly arguments: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly folder: string;
  readonly timeout_s?: number | null;
}

/** What came of a call to a provider. Its texts may still hold secrets. */
export interface ProcessResult {
  readonly output: string;
  readonly stderr?: string;
  /** Absent if it succeeded. */
  readonly failure?: string;
  /** For a fault that outlasts its step. Asked when it is over: why it hit nothing, if so. */
  readonly missed?: () => string | undefined;
}

const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
/** How long a process has between SIGTERM and SIGKILL. */
const GRACE_MS = 2_000;
/** How long we wait for more output after an exit. A daemon that the step started may hold its pipes for ever. */
const DRAIN_S = 0.25;
const POLL_MS = 10;

/** Runs commands, each in a process group of its own, and remembers the groups that outlive their command. */
export class Processes {
  readonly #leftovers = new Set<number>();
  #watch: NodeJS.Timeout | undefined;

  async run(command: ProcessCommand, signal?: AbortSignal): Promise<ProcessResult> {
    try {
      return await this.#run(command, signal);
    } catch (error) {
      const problem = codeOf(error) === "ENOENT" ? "no such program" : (codeOf(error) ?? messageOf(error));
      return { output: "", failure: `cannot start ${command.path}: ${problem}` };
    }
  }

  /** Ends what finished commands left running. */
  async killLeftovers(): Promise<void> {
    const groups = [...this.#leftovers];
    this.release();
    await Promise.all(groups.map(killGroup));
  }

  /** Lets what finished commands left running go on. */
  release(): void {
    clearInterval(this.#watch);
    this.#watch = undefined;
    this.#leftovers.clear();
  }

  async #run(
    { path, arguments: args, env, folder, timeout_s }: ProcessCommand,
    signal?: AbortSignal,
  ): Promise<ProcessResult> {
    const child = spawn(path, args, {
      cwd: folder,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      // Also keeps a terminal's Ctrl-C from reaching a rollback.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    await once(child, "spawn");
    const group = Number(child.pid);
    const [stdout, stderr] = [collect(child.stdout as Socket), collect(child.stderr as Socket)];
    const [exited, closed] = [once(child, "exit"), once(child, "close")];

    const over = new AbortController();
    const stopOrOver = AbortSignal.any(signal ? [signal, over.signal] : [over.signal]);
    const cutShort = timeout_s ? pause(timeout_s, stopOrOver) : whenAborted(stopOrOver);
    const finished = await Promise.race([exited.then(() => true), cutShort.then(() => false)]);
    const stopped = !finished && signal?.aborted;
    if (finished) this.#remember(group);
    else await killGroup(group);
    // On a busy machine the timer can fire before waiting output is read; one more turn reads it.
    await Promise.race([closed, pause(DRAIN_S, over.signal).then(() => nextTurn())]);
    over.abort();
    child.unref();

    const printed = { output: stdout(), stderr: stderr() };
    if (stopped) return { ...printed, failure: String(signal?.reason) };
    if (!finished) return { ...printed, failure: `timed out after ${timeout_s} s` };
    if (child.exitCode === 0) return printed;
    return { ...printed, failure: child.signalCode ? `ended by ${child.signalCode}` : `exit code ${child.exitCode}` };
  }

  #remember(group: number): void {
    if (!signalGroup(group, 0)) return;
    this.#leftovers.add(group);
    // The id of a group that has emptied may be reused by an unrelated process, which we must never kill.
    this.#watch ??= setInterval(() => {
      for (const known of this.#leftovers) if (!signalGroup(known, 0)) this.#leftovers.delete(known);
    }, 100).unref();
  }
}

async function whenAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

/** Gathers a pipe's first bytes. The rest is read and dropped, so that its writer never blocks. */
function collect(pipe: Socket): () => string {
  const chunks: Buffer[] = [];
  let room = MAX_OUTPUT_BYTES;
  pipe.on("error", () => {});
  pipe.on("data", (chunk: Buffer) => {
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
  });
  return () => {
    room = 0;
    if (!pipe.destroyed) pipe.unref();
    return Buffer.concat(chunks.splice(0)).toString().trim();
  };
}

async function killGroup(group: number): Promise<void> {
  signalGroup(group, "SIGTERM");
  // A suspended process hears nothing until it is resumed.
  signalGroup(group, "SIGCONT");
  for (const deadline = performance.now() + GRACE_MS; performance.now() < deadline; await sleep(POLL_MS)) {
    if (!signalGroup(group, 0)) return;
  }
  signalGroup(group, "SIGKILL");
}

/** False if nothing is left of the group. Windows has no groups, so there the signal reaches one process. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  return orElse(() => process.kill(process.platform === "win32" ? group : -group, signal), false);
}
