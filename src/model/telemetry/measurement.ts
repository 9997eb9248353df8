import { nameOf } from "../graph.ts";

// A measurement is stored as JSON with its run. A field may be added as optional, but never renamed.

/** A request that takes longer is bad, unless its service has a `slow_ms`. */
export const DEFAULT_SLOW_MS = 1000;
/** By how many points a service's share of bad requests may rise, unless it has a `tolerated_percent`. */
export const DEFAULT_TOLERATED_PERCENT = 1;

export const MEASURED_OUTCOMES = ["held", "failed", "unknown"] as const;
export type MeasuredOutcome = (typeof MEASURED_OUTCOMES)[number];

/** Why a measurement proves nothing of a dependency. They are few, since they are part of a run's outline. */
export const LACKS = {
  telemetry: "has no requests of it. Export its request metrics, or give it an alias for the name that they use",
  coverage: "does not cover the whole fault. Measure it --again, with telemetry that goes on past its end",
  baseline: "has no healthy time before the fault to compare with. Keep steady load on it for some minutes before",
  traffic: "saw too few of its requests meet the fault. Add load, or make the fault last longer",
  timing: "cannot tell how long its requests took. Export a histogram of their durations",
  clarity: "shows signs of harm that fall short of a break. `explain` the run, and repeat it with more load",
  calls: "does not show that its calls reach the service hit. Send load along that path, and export client metrics",
} as const;
export type Lack = keyof typeof LACKS;

interface Meaning {
  readonly outcome: MeasuredOutcome;
  readonly lack?: Lack;
  /** What the counts alone do not say. */
  readonly words?: string;
}

/** The line of the rule that decided a service's outcome. */
export const GROUNDS = {
  bad_requests: { outcome: "failed" },
  collapsed: { outcome: "failed", words: "over 80% of its traffic vanished with the fault, and came back" },
  down: { outcome: "failed", words: "all of its targets were down at once" },
  steady: { outcome: "held" },
  unseen: { outcome: "unknown", lack: "telemetry", words: "the telemetry has no requests of it" },
  cut_short: { outcome: "unknown", lack: "coverage", words: "its telemetry does not cover the whole fault" },
  no_baseline: { outcome: "unknown", lack: "baseline", words: "it had too little traffic before to compare with" },
  unwell_before: { outcome: "unknown", lack: "baseline", words: "it was unwell before the fault" },
  too_few: { outcome: "unknown", lack: "traffic", words: "fewer than 50 requests met the fault" },
  untimed: { outcome: "unknown", lack: "timing", words: "nothing says how long its requests took" },
  rose: { outcome: "unknown", lack: "clarity", words: "that may be over its tolerance, but is not clear" },
  worsened: { outcome: "unknown", lack: "clarity", words: "it got worse, but has no healthy time to compare with" },
  passes_on: { outcome: "unknown", lack: "clarity", words: "it passes on the errors of the service hit" },
  fell: { outcome: "unknown", lack: "clarity", words: "its traffic fell, so requests may have hung or never come" },
  restarted: { outcome: "unknown", lack: "clarity", words: "it restarted, and no caller measures it" },
  slower: { outcome: "unknown", lack: "clarity", words: "it slowed down, and no histogram says how many were late" },
  failed_later: { outcome: "unknown", lack: "clarity", words: "its requests went bad just after the fault" },
  crowded: { outcome: "unknown", lack: "clarity", words: "another run was too close to tell whose fault did that" },
} as const satisfies Record<string, Meaning>;
export type Ground = keyof typeof GROUNDS;

export function meaningOf(ground: Ground): Meaning {
  return GROUNDS[ground];
}

/**
 * How a service stands to the fault. A `front_door` was hit, and has dependencies but no dependent. A `dependent` has a
 * path to a service hit. A `hidden` one has none, but failed and recovered with the fault. A `bystander` only failed.
 */
export const ROLES = ["hit", "front_door", "dependent", "hidden", "bystander"] as const;
export type MeasuredRole = (typeof ROLES)[number];

export interface MeasuredService {
  /** A `svc:` id. */
  readonly service: string;
  readonly role: MeasuredRole;
  readonly ground: Ground;
  readonly requests: number;
  readonly bad: number;
  readonly baseline_requests: number;
  readonly baseline_bad: number;
  /** Of the quiet time after the faults. Absent if the telemetry covers none of it. */
  readonly after_requests?: number;
  readonly after_bad?: number;
  /** The limit that it was judged by. */
  readonly slow_ms: number;
  /** The ranks of the faults that it is shown to have held under, or may have failed under. */
  readonly under: readonly number[];
  /** The version that served nearly all of its requests. */
  readonly version?: string;
}

/** What telemetry showed of one run. It holds no label's value but the names and versions of services. */
export interface Measurement {
  /** The `aimOf` the run when it was measured. A correction may since have changed what the run is said to have hit. */
  readonly aim: string;
  readonly services: readonly MeasuredService[];
  /** The ranks of the faults that left no trace where they must have, and of those that clearly left one. */
  readonly missed: readonly number[];
  readonly confirmed: readonly number[];
  /** Another run's fault was in place at the same time. */
  readonly overlapped?: true;
  /** From the end of the faults until the bad requests stopped. */
  readonly recovery_s?: number;
}

/** Whether its failing breaks the run. */
export function breaksRun({ ground, role }: MeasuredService): boolean {
  return meaningOf(ground).outcome === "failed" && role !== "hit" && role !== "bystander";
}

/** What keeps a dependent that did not fail from being proven. */
export function lackOf({ ground, role, under }: MeasuredService): Lack | undefined {
  if (role !== "dependent") return undefined;
  return ground === "steady" && under.length === 0 ? "calls" : meaningOf(ground).lack;
}

const ASIDES: Partial<Record<MeasuredRole, string>> = {
  hit: "it was hit, so that breaks nothing",
  hidden: "it has no declared path to the service hit, but failed and recovered with the fault",
  bystander: "it has no path to the service hit, and is not shown to have failed because of it",
};

/** `48 of 80 requests failed or took over 1 s (0 of 2,380 before)` */
export function measuredReason(measured: MeasuredService): string {
  const { ground, role, slow_ms } = measured;
  const { outcome, words } = meaningOf(ground);
  const [bad, requests, badBefore, before] = [
    measured.bad,
    measured.requests,
    measured.baseline_bad,
    measured.baseline_requests,
  ].map((count) => count.toLocaleString("en"));
  const limit = slow_ms % 1000 === 0 ? `${slow_ms / 1000} s` : `${slow_ms} ms`;
  return [
    ground !== "unseen" &&
      `${bad} of ${requests} requests failed or took over ${limit} (${badBefore} of ${before} before)`,
    words,
    outcome === "failed" && ASIDES[role],
    lackOf(measured) === "calls" && "nothing shows that its calls reach the service hit",
  ]
    .filter(Boolean)
    .join("; ");
}

export function measuredInWords(measured: MeasuredService): string {
  return `${nameOf(measured.service)}: ${measuredReason(measured)}`;
}
