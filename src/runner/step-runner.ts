import { messageOf } from "../base/errors.ts";
import { type Clock, elapsedMs, startClock } from "./clock.ts";
import type { ActivityResult } from "./journal/journal.ts";
import type { PlannedStep } from "./plan.ts";
import { Processes, type ProcessResult } from "./providers/processes.ts";
import { Proxies } from "./providers/tumult-net.ts";
import type { Secrets } from "./secrets.ts";

/** Carries out the steps of one run. What they print passes through here, and leaves without its secrets. */
export class StepRunner {
  readonly now: Clock = startClock();
  readonly proxies = new Proxies();
  /** The processes that steps start, except for rollbacks. */
  readonly processes = new Processes();
  readonly #secrets: Secrets;
  readonly #misses = new Map<ActivityResult, () => string | undefined>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** A rollback is not stopped, and nor is what it starts, such as the service that the method took down. */
  async rollBack(step: PlannedStep): Promise<ActivityResult> {
    const processes = new Processes();
    return this.run(step, undefined, processes).finally(() => processes.release());
  }

  /** Never throws: whatever goes wrong is the step's failure. */
  async run(step: PlannedStep, signal: AbortSignal | undefined, processes = this.processes): Promise<ActivityResult> {
    const start = this.now();
    const result = await step
      .run({ processes, proxies: this.proxies }, signal)
      .catch((error: unknown): ProcessResult => ({ output: "", failure: messageOf(error) }));
    const duration_ms = elapsedMs(start, this.now());
    const failure = result.failure ?? toleranceFailure(step, result.output);
    const recorded: ActivityResult = {
      name: step.name,
      activity_type: step.type,
      status: failure === undefined ? "succeeded" : "failed",
      started_at_ns: String(start),
      duration_ms,
      output: this.#secrets.output(result.output),
      error: this.#secrets.output([failure, result.stderr].filter(Boolean).join(": ")),
      trace_id: "",
      span_id: "",
    };
    if (result.missed) this.#misses.set(recorded, result.missed);
    return recorded;
  }

  /** A step's result once its fault is over. If that hit nothing, its output says so. */
  settled(result: ActivityResult): ActivityResult {
    const missed = this.#misses.get(result)?.();
    return missed ? { ...result, output: this.#secrets.output(missed) } : result;
  }
}

function toleranceFailure({ withinTolerance, expected }: PlannedStep, output: string): string | undefined {
  if (!withinTolerance) return undefined;
  if (output === "") return `no output, where the tolerance is ${expected}`;
  try {
    return withinTolerance(output) ? undefined : `outside the tolerance, ${expected}`;
  } catch (error) {
    return messageOf(error);
  }
}
