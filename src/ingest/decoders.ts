import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { builtFile } from "../base/built.ts";
import type { Reading } from "../readers/registry.ts";

const SCRIPT = builtFile("ingest/decode-worker.js");
/** Storing takes about a third as long as decoding, so more threads than this would only wait. */
const MOST_THREADS = 4;

interface Job {
  readonly resolve: (readings: Reading[]) => void;
  readonly reject: (error: unknown) => void;
}

/** Threads that decode files, which is most of the cost of an ingest. They start when there is work for them. */
export class Decoders {
  readonly #jobs = new Map<Worker, Job[]>();
  #closed = false;

  decode(files: readonly Uint8Array[]): Promise<Reading[]> {
    if (files.length === 0 || this.#closed) return Promise.resolve([]);
    const [freest] = [...this.#jobs].sort(([, a], [, b]) => a.length - b.length);
    const full = this.#jobs.size >= Math.min(availableParallelism(), MOST_THREADS);
    const [worker, jobs] = freest && (full || freest[1].length === 0) ? freest : this.#start();
    return new Promise((resolve, reject) => {
      jobs.push({ resolve, reject });
      // A small buffer is a view of a shared pool, all of which would be sent with it.
      worker.postMessage(files.map((bytes) => new Uint8Array(bytes)));
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#jobs.keys()].map((worker) => worker.terminate()));
  }

  #start(): [Worker, Job[]] {
    const worker = new Worker(SCRIPT, { execArgv: [] });
    const jobs: Job[] = [];
    worker.on("message", (text: string) => jobs.shift()?.resolve(JSON.parse(text) as Reading[]));
    worker.on("error", (error) => {
      this.#jobs.delete(worker);
      for (const job of jobs.splice(0)) job.reject(error);
    });
    this.#jobs.set(worker, jobs);
    return [worker, jobs];
  }
}
