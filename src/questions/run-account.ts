import { shortenInside } from "../base/text.ts";
import type { Builds, Step } from "../model/run.ts";
import {
  breaksRun,
  type MeasuredOutcome,
  type MeasuredService,
  meaningOf,
  measuredReason,
} from "../model/telemetry/measurement.ts";
import { buildsByName, buildsOf } from "../state/builds.ts";
import { servicesAimedAt } from "../state/scope.ts";
import type { MappedRun } from "../store/tables/runs.ts";
import { type Graph, runNodeId } from "../view/graph.ts";
import { placeOf } from "../view/place.ts";
import { type RunRef, timeOfRun } from "../view/series.ts";
import { servicesWatched } from "../view/watch-rows.ts";

const OUTPUT_LENGTH = 400;

export type RunAccount = ReturnType<typeof accountOf>;

interface MeasuredAccount extends Omit<MeasuredService, "role" | "ground" | "slow_ms" | "under"> {
  readonly outcome: MeasuredOutcome;
  readonly reason: string;
}

/** What one run did and how it ended, for `explain` and the report. Without `stored`, only what its outline tells. */
export function accountOf(graph: Graph, run: RunRef, stored: MappedRun | undefined) {
  const { outline } = run.series;
  const applied = outline.injections.filter((injection) => injection.applied);
  const sizes = applied.flatMap(({ fault, size }) => (size ? { fault, ...size } : []));
  const voiding = graph.voided.get(runNodeId(run));
  return {
    run: runNodeId(run),
    experiment: outline.experiment,
    started_at: timeOfRun(run),
    undated: outline.undated,
    ...placeOf(outline),
    builds: buildsIfKnown(graph, run),
    status: outline.status,
    verdict: outline.verdict,
    reason: brief(voiding ? `void: ${voiding.text}` : stored?.mapping.reason),
    faults: [...new Set(applied.map(({ fault }) => fault))],
    services: [...servicesAimedAt(outline)],
    watched: [...servicesWatched(outline)],
    size: sizes.length > 0 ? sizes : undefined,
    caused_by: outline.causes.map(({ fault }) => fault),
    basis: outline.causes[0]?.basis,
    candidates: !voiding && stored?.mapping.candidates.length ? [...stored.mapping.candidates] : undefined,
    failed_checks: (stored?.run.checks ?? [])
      .filter(({ passed }) => !passed)
      .map((check) => {
        const results = outline.checks.filter(({ name }) => name === check.name);
        return {
          name: check.name,
          phase: check.phase,
          services: [...new Set(results.flatMap(({ services }) => services.map(({ service }) => service)))],
          observed: brief(check.observed),
          expected: brief(check.expected),
          recovered: results.some(({ outcome }) => outcome === "recovered") || undefined,
          broken: check.broken,
          down_s: check.down_s && Number(check.down_s.toFixed(1)),
        };
      }),
    measured: stored?.record.measurement?.services.toSorted((a, b) => urgencyOf(b) - urgencyOf(a)).map(measuredAccount),
    failed_actions: failedSteps(stored?.run.steps),
    failed_rollbacks: failedSteps(stored?.run.rollbacks),
    recovery_s: stored?.run.recovery_s,
    recovered: stored?.run.recovered,
    source: stored?.record.source.path,
    digest: stored?.record.source.sha256,
  };
}

export function buildsIfKnown(graph: Graph, { key }: RunRef): Builds | undefined {
  return buildsByName(buildsOf(graph, key));
}

function urgencyOf(one: MeasuredService): number {
  return breaksRun(one) ? 3 : one.role === "hit" ? 2 : Number(meaningOf(one.ground).lack === "clarity");
}

function measuredAccount(one: MeasuredService): MeasuredAccount {
  const { service, ground, requests, bad, baseline_requests, baseline_bad, after_requests, after_bad, version } = one;
  const { outcome } = meaningOf(ground);
  return {
    service,
    outcome,
    reason: measuredReason(one),
    requests,
    bad,
    baseline_requests,
    baseline_bad,
    after_requests,
    after_bad,
    version,
  };
}

function brief(text: string | undefined): string | undefined {
  return text && shortenInside(text, OUTPUT_LENGTH);
}

function failedSteps(steps: readonly Step[] = []): { name: string; error?: string }[] {
  return steps.filter(({ outcome }) => outcome === "failed").map(({ name, error }) => ({ name, error: brief(error) }));
}
