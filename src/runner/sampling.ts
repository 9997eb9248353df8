import type { JsonObject } from "../base/json.ts";
import { pause, secondsBetween } from "./clock.ts";
import { type Recovery, succeeded } from "./journal/journal.ts";
import type { PlannedStep, RunPlan } from "./plan.ts";
import type { StepRunner } from "./step-runner.ts";

// The hypothesis, sampled while the method runs and then until the system has recovered.

const INTERVAL_S = 1;
const MOST_ROUNDS = 300;
const LAST_ROUND_MS = 5_000;
const RECOVERY_WINDOW_S = 30;

interface Sample {
  readonly start: bigint;
  readonly end: bigint;
  readonly ms: number;
  readonly ok: boolean;
}

/** A sample of each probe, in the order of the hypothesis. */
type Round = readonly Sample[];

export interface Sampling {
  readonly start: bigint;
  readonly end: bigint;
  readonly rounds: readonly Round[];
}

/** Undefined if `signal` cut the round short: a probe that we ended ourselves says nothing about the system. */
async function sampleRound(
  probes: readonly PlannedStep[],
  runner: StepRunner,
  signal: AbortSignal,
): Promise<Round | undefined> {
  const round: Sample[] = [];
  for (const probe of probes) {
    if (signal.aborted) return undefined;
    const result = await runner.run(probe, signal);
    round.push({
      start: BigInt(result.started_at_ns),
      end: runner.now(),
      ms: result.duration_ms,
      ok: succeeded(result),
    });
  }
  return signal.aborted ? undefined : round;
}

/** A round that is under way when the method is `over` may finish, since a slow probe is the likeliest to miss. */
export async function sampleUntil(
  probes: readonly PlannedStep[],
  runner: StepRunner,
  over: AbortSignal,
  stop: AbortSignal,
): Promise<Sampling> {
  const overdue = new AbortController();
  over.addEventListener("abort", () => setTimeout(() => overdue.abort(), LAST_ROUND_MS).unref());
  const cut = AbortSignal.any([stop, overdue.signal]);
  const start = runner.now();
  const rounds: Round[] = [];
  while (probes.length > 0 && !over.aborted) {
    const round = rounds.length < MOST_ROUNDS ? await sampleRound(probes, runner, cut) : undefined;
    if (round) rounds.push(round);
    await pause(INTERVAL_S, over);
  }
  return { start, end: runner.now(), rounds };
}

/** The statistics are of how long the probes took, in milliseconds. */
export function duringResult(probes: readonly PlannedStep[], { start, end, rounds }: Sampling): JsonObject | undefined {
  if (rounds.length === 0) return undefined;
  return {
    started_at_ns: String(start),
    ended_at_ns: String(end),
    fault_active_s: secondsBetween(start, end),
    sample_interval_s: INTERVAL_S,
    probes: probes.map(({ name }, index) => {
      const samples = samplesOf(rounds, index);
      const { mean, max, min, error_rate } = statisticsOf(samples);
      const misses = samples.filter(({ ok }) => !ok);
      const breach = { breached_at_ns: misses[0]?.start.toString(), breach_count: misses.length };
      return { name, samples: samples.length, mean, max, min, error_rate, ...breach };
    }),
  };
}

/** Samples until a round passes or the window closes. Undefined if the run is stopped. */
export async function awaitRecovery(
  { hypothesis: probes, experiment }: RunPlan,
  during: Sampling,
  runner: StepRunner,
  stop: AbortSignal,
): Promise<Recovery | undefined> {
  const window = experiment.recovery?.window_s ?? RECOVERY_WINDOW_S;
  const interval = experiment.recovery?.interval_s ?? INTERVAL_S;
  const start = runner.now();
  const rounds: Round[] = [];
  for (;;) {
    const round = await sampleRound(probes, runner, stop);
    if (!round) return undefined;
    rounds.push(round);
    const left = window - secondsBetween(start, runner.now());
    if (passed(round) || left <= 0) return postResult(probes, { start, end: runner.now(), rounds }, during);
    await pause(Math.min(interval, left), stop);
  }
}

function postResult(probes: readonly PlannedStep[], { start, end, rounds }: Sampling, during: Sampling): Recovery {
  const all = [...during.rounds, ...rounds];
  const outage = all.flat().find(({ ok }) => !ok)?.start;
  const recovered = outage && all[all.findLastIndex((round) => !passed(round)) + 1]?.at(-1)?.end;
  const waited = secondsBetween(start, end);
  return {
    started_at_ns: String(start),
    ended_at_ns: String(end),
    duration_s: waited,
    samples: rounds.length,
    probes: probes.map(({ name }, index) => {
      const samples = samplesOf(rounds, index);
      const { mean, p95, error_rate } = statisticsOf(samples);
      const lastMiss = samples.findLastIndex(({ ok }) => !ok);
      const back = samples[lastMiss + 1];
      const recovery_time_s = lastMiss < 0 ? 0 : secondsBetween(start, back?.end ?? end);
      return { name, mean, p95, error_rate, returned_to_baseline: back !== undefined, recovery_time_s };
    }),
    recovery_time_s: rounds.every(passed) ? 0 : waited,
    full_recovery: rounds.some(passed),
    mttr_s: outage && recovered ? secondsBetween(outage, recovered) : undefined,
    impact_observed: outage !== undefined,
    outage_started_at_ns: outage?.toString(),
    recovered_at_ns: recovered?.toString(),
  };
}

function passed(round: Round): boolean {
  return round.every(({ ok }) => ok);
}

function samplesOf(rounds: readonly Round[], probe: number): Sample[] {
  return rounds.flatMap((round) => round[probe] ?? []);
}

function statisticsOf(samples: readonly Sample[]): Record<"mean" | "min" | "max" | "p95" | "error_rate", number> {
  const times = samples.map(({ ms }) => ms).sort((a, b) => a - b);
  const quantile = (share: number): number => times[Math.max(0, Math.ceil(share * times.length) - 1)] ?? 0;
  const perSample = (total: number): number => Math.round((1000 * total) / samples.length) / 1000;
  return {
    mean: perSample(times.reduce((sum, ms) => sum + ms, 0)),
    min: quantile(0),
    max: quantile(1),
    p95: quantile(0.95),
    error_rate: perSample(samples.filter(({ ok }) => !ok).length),
  };
}
