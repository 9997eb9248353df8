import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { elapsedMs, pause } from "./clock.ts";
import { type ActivityResult, type Breach, succeeded } from "./journal/journal.ts";
import type { Guard, PlannedStep, RunPlan } from "./plan.ts";
import type { ProgressReporter } from "./progress.ts";
import { type Sampling, sampleUntil } from "./sampling.ts";
import type { StepRunner } from "./step-runner.ts";

const GUARD_INTERVAL_S = 1;
/** The error of a step that a guard stopped. Readers of the journal know such a step by the word "halted". */
const HALTED = "halted by a guard";

export interface MethodOutcome {
  readonly results: readonly ActivityResult[];
  readonly peak: number;
  readonly sampling: Sampling;
  readonly breach?: Breach;
}

/** Runs the method, while the guards watch it and the hypothesis is sampled. */
export async function runMethod(
  plan: RunPlan,
  runner: StepRunner,
  progress: ProgressReporter,
  interrupt: AbortSignal,
): Promise<MethodOutcome> {
  // `stop` aborts when a guard or the user stops the run. `over` aborts then too, or when the last step has ended.
  const [halt, done] = [new AbortController(), new AbortController()];
  const stop = AbortSignal.any([interrupt, halt.signal]);
  const over = AbortSignal.any([stop, done.signal]);
  setMaxListeners(0, stop, over);
  const start = runner.now();
  let breach: Breach | undefined;

  // Without a hypothesis a pass rests on the guards, so each must find the system safe after the last step.
  const mustEndSafe = plan.hypothesis.length === 0;

  // A probe that is still running when the method ends is waited for, so that no guard passes without a reading.
  async function watch(guard: Guard): Promise<void> {
    let breaches = 0;
    while (!(mustEndSafe ? stop : over).aborted) {
      const isLast = done.signal.aborted;
      const reading = await runner.run(guard, stop);
      breaches = succeeded(reading) ? 0 : breaches + 1;
      if (stop.aborted || (isLast && breaches === 0)) return;
      if (breaches < guard.min_breaches) {
        // Wait the whole interval after an unsafe reading, or one brief spike would count as two breaches.
        await pause(GUARD_INTERVAL_S, mustEndSafe && breaches > 0 ? stop : over);
        continue;
      }
      const now = runner.now();
      breach = {
        guard_name: guard.name,
        observed: reading.output ?? reading.error,
        safe_condition: guard.expected ?? "",
        breach_count: breaches,
        breached_at_ns: String(now),
        time_to_halt_ms: elapsedMs(start, now),
      };
      halt.abort(HALTED);
    }
  }

  async function runStep(step: PlannedStep): Promise<ActivityResult | undefined> {
    if (stop.aborted) return undefined;
    progress.begin(`method: ${step.name}`);
    await pause(step.pause_before_s, stop);
    if (stop.aborted) return undefined;
    const result = await runner.run(step, stop);
    await pause(step.pause_after_s, stop);
    return result;
  }

  const background = plan.method.filter((step) => step.background);
  const foreground = plan.method.filter((step) => !step.background);
  const concurrency = Math.min(background.length, plan.experiment.max_concurrent_faults ?? Number.POSITIVE_INFINITY);
  // Steps start in order, and their results keep that order.
  const lanes = [pLimit(1).map(foreground, runStep), pLimit(concurrency || 1).map(background, runStep)];
  const [, sampling, results] = await Promise.all([
    Promise.all(plan.guards.map(watch)),
    sampleUntil(plan.hypothesis, runner, over, stop),
    Promise.all(lanes).finally(() => done.abort()),
  ]);
  return { results: results.flat().filter((result) => result !== undefined), peak: concurrency, sampling, breach };
}
