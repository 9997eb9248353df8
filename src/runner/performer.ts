import { messageOf } from "../base/errors.ts";
import { type Clock, elapsedMs, startClock } from "./clock.ts";
import type { ActivityResult } from "./journal.ts";
import type { PlannedStep } from "./plan.ts";
import { Processes, type ProcessResult } from "./processes.ts";
import type { Secrets } from "./secrets.ts";
import { Proxies } from "./tumult-net.ts";

/** Carries out the steps of one run. What they print passes through here, and leaves without its secrets. */
export class Performer {
  readonly now: Clock = startClock();
  readonly proxies = new Proxies();
  /** Those of every step but the rollbacks. */
  readonly processes = new Processes();
  readonly #secrets: Secrets;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** Never throws: whatever goes wrong is the step's failure. */
  perform(step: PlannedStep, signal: AbortSignal): Promise<ActivityResult> {
    return this.#perform(step, this.processes, signal);
  }

  /** A rollback is not stopped, and nor is what it starts, such as the service that the method took down. */
  async rollBack(step: PlannedStep): Promise<ActivityResult> {
    const processes = new Processes();
    return this.#perform(step, processes).finally(() => processes.release());
  }

  async #perform(step: PlannedStep, processes: Processes, signal?: AbortSignal): Promise<ActivityResult> {
    const start = this.now();
    const effect = await step
      .perform({ processes, proxies: this.proxies }, signal)
      .catch((error: unknown): ProcessResult => ({ output: "", failure: messageOf(error) }));
    const duration_ms = elapsedMs(start, this.now());
    const failure = effect.failure ?? missOf(step, effect.output);
    return {
      name: step.name,
      activity_type: step.type,
      status: failure === undefined ? "succeeded" : "failed",
      started_at_ns: String(start),
      duration_ms,
      output: this.#secrets.output(effect.output),
      error: this.#secrets.output([failure, effect.stderr].filter(Boolean).join(": ")),
      trace_id: "",
      span_id: "",
    };
  }
}

function missOf({ judge, expected }: PlannedStep, output: string): string | undefined {
  if (!judge) return undefined;
  if (output === "") return `no output, where the tolerance is ${expected}`;
  try {
    return judge(output) ? undefined : `outside the tolerance, ${expected}`;
  } catch (error) {
    return messageOf(error);
  }
}
