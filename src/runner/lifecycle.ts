import type { Status } from "../model/run.ts";
import { elapsedMs } from "./clock.ts";
import {
  type ActivityResult,
  type Findings,
  type HypothesisResult,
  type Journal,
  journalOf,
  succeeded,
} from "./journal.ts";
import { runMethod } from "./method.ts";
import { Performer } from "./performer.ts";
import type { RunPlan } from "./plan.ts";
import { type OnProgress, Reporter } from "./progress.ts";
import { awaitRecovery, duringResult } from "./sampling.ts";

export type RollbackStrategy = "on-deviation" | "always" | "never";

export interface RunOptions {
  readonly id: string;
  readonly strategy: RollbackStrategy;
  /** Interrupts the run, which still rolls back and gives its journal. */
  readonly signal?: AbortSignal;
  readonly onProgress?: OnProgress;
}

/** The error of a step that was interrupted. Readers of the journal know such a step by this word. */
const INTERRUPTED = "interrupted";

export async function execute(plan: RunPlan, { id, strategy, signal, onProgress }: RunOptions): Promise<Journal> {
  const interrupt = new AbortController();
  if (signal?.aborted) interrupt.abort(INTERRUPTED);
  signal?.addEventListener("abort", () => interrupt.abort(INTERRUPTED), { once: true });
  const performer = new Performer(plan.secrets);
  const stages = plan.method.length + plan.rollbacks.length + (plan.hypothesis.length > 0 ? 3 : 0);
  const reporter = new Reporter(stages, onProgress);
  const start = performer.now();
  try {
    const findings = await investigate(plan, performer, reporter, interrupt.signal);
    const status = statusOf(findings, interrupt.signal.aborted);

    const rollbackStart = performer.now();
    const rollbacks: ActivityResult[] = [];
    for (const step of rollbacksAreDue(strategy, status, findings) ? plan.rollbacks : []) {
      reporter.begin(`rollback: ${step.name}`);
      rollbacks.push(await performer.rollBack(step));
    }
    const end = performer.now();
    // Only now, since a rollback may have its own way to stop what the method started.
    if (status === "halted" || interrupt.signal.aborted) await performer.processes.endLingering();
    const rollback_ms = elapsedMs(rollbackStart, end);
    return journalOf(plan, { ...findings, rollbacks }, { id, status, start, end, rollback_ms });
  } finally {
    reporter.end();
    performer.processes.release();
    await performer.proxies.close();
  }
}

/** Everything up to the rollbacks. It ends early when the system is unhealthy to begin with, or the run is stopped. */
async function investigate(
  plan: RunPlan,
  performer: Performer,
  reporter: Reporter,
  interrupt: AbortSignal,
): Promise<Findings> {
  const hypothesis = plan.experiment.steady_state_hypothesis;

  /** Undefined when it was interrupted, and so neither met nor missed. */
  async function check(when: string): Promise<HypothesisResult | undefined> {
    if (!hypothesis || interrupt.aborted) return undefined;
    reporter.begin(`hypothesis ${when}`);
    const results: ActivityResult[] = [];
    for (const probe of plan.hypothesis) {
      results.push(await performer.perform(probe, interrupt));
      if (interrupt.aborted) return undefined;
    }
    const title = plan.secrets.redactor.text(hypothesis.title);
    return { title, met: results.every(succeeded), probe_results: results };
  }

  const before = await check("before");
  if (before?.met === false || interrupt.aborted) return { before };

  const { results, peak, sampling, breach } = await runMethod(plan, performer, reporter, interrupt);
  const findings = { before, method: results, peak, during: duringResult(plan.hypothesis, sampling), breach };
  if (breach || interrupt.aborted || !hypothesis) return findings;

  reporter.begin("waiting for recovery");
  const recovery = await awaitRecovery(plan, sampling, performer, interrupt);
  return { ...findings, recovery, after: await check("after") };
}

function statusOf({ before, breach, method = [], after }: Findings, interrupted: boolean): Status {
  if (before?.met === false) return "aborted";
  if (breach) return "halted";
  if (interrupted) return "interrupted";
  const failures = method.filter((result) => !succeeded(result));
  if (failures.some((result) => result.activity_type === "action")) return "failed";
  return failures.length > 0 || after?.met === false ? "deviated" : "completed";
}

function rollbacksAreDue(strategy: RollbackStrategy, status: Status, { method }: Findings): boolean {
  if (strategy !== "on-deviation") return strategy === "always";
  return status === "interrupted" ? method !== undefined : status !== "completed";
}
