import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { StoreBusyError } from "../store.ts";
import { DuckDbError } from "./connection.ts";
import type { Queue } from "./queue.ts";

/** How long one holder may keep the lock before we give up. */
export const LOCK_WAIT_MS = 10_000;
/** How long the head of the queue may stand still before we look at the lock ourselves. */
const STALL_MS = 1_000;
const POLL_MS = 5;
const RETRY_MS = 25;

/**
 * Runs the process's operations on DuckDB files one after another. The operating system drops a process's lock on a
 * file when it closes any handle to it, so even a look at a file's first bytes must wait here.
 */
export const exclusively = pLimit(1);

export interface Turn<T> {
  readonly store: string;
  readonly queue: Queue;
  /** A reader tries the lock without queueing while nobody waits, and so leaves no trace beside the store. */
  readonly reading: boolean;
  /** How long to wait for a holder that is not in the queue, and so is another program. */
  readonly patienceMs: number;
  readonly lock: () => Promise<T>;
}

/** Waits for the store's lock. The caller leaves the queue when it has let go. */
export async function takeTurn<T>({ store, queue, reading, patienceMs, lock }: Turn<T>): Promise<T> {
  if (!reading || queue.ahead()) queue.join();
  const head = new Stopwatch();
  const holder = new Stopwatch();
  for (;;) {
    const ahead = queue.ahead();
    if (ahead && head.timeWith(ahead) < STALL_MS) {
      await sleep(POLL_MS);
      continue;
    }
    try {
      const locked = await lock();
      if (ahead) queue.discard(ahead);
      return locked;
    } catch (error) {
      const conflict = conflictIn(error);
      if (!conflict) throw error;
      const ticket = queue.ticketOf(conflict.pid);
      if (holder.timeWith(ticket ?? conflict.name) >= (ticket ? LOCK_WAIT_MS : patienceMs)) {
        throw new StoreBusyError(`${store} is locked by ${conflict.name}. Close it there, or try again later.`);
      }
    }
    queue.join();
    await sleep(RETRY_MS);
  }
}

function conflictIn(error: unknown): { name: string; pid: number } | undefined {
  if (!(error instanceof DuckDbError) || !/Could not set lock|already open in/.test(error.message)) return undefined;
  const [, name = "another process", pid] = /(?:held in|open in)\s+(.*?\(PID (\d+)\))/s.exec(error.message) ?? [];
  return { name, pid: Number(pid) };
}

/** Measures how long something has stayed the same. */
class Stopwatch {
  #subject: string | undefined;
  #since = 0;

  timeWith(subject: string): number {
    if (subject !== this.#subject) {
      this.#subject = subject;
      this.#since = performance.now();
    }
    return performance.now() - this.#since;
  }
}
