import type { Interval } from "./intervals.ts";

// What every source of telemetry is reduced to. The judge reads nothing else.

/** The requests between two scrapes, or in one second of a trace. */
export interface Stretch extends Interval {
  readonly requests: number;
  /** Those that failed or were slow. */
  readonly bad: number;
  /** How many of them have a known duration, and the sum of those. */
  readonly timed: number;
  readonly total_ms: number;
  /** How many of the timed ones may have been slow without that being known, since only their mean is. */
  readonly rough: number;
}

/** The requests to one service, as one process counted them. */
export interface RequestCounts {
  /** A `svc:` id. */
  readonly service: string;
  /** Who counted them: a `svc:` id, `STRANGER`, or nothing for the service itself. */
  readonly caller?: string;
  /** The metric or the kind of file. Two of these may count the same requests, so they are never added up. */
  readonly origin: string;
  /** How long after a request it may be counted. */
  readonly lag_ms: number;
  /** They are connections, which show that the service is called but not how it answers. */
  readonly connections?: true;
  readonly version?: string;
  /** The environment or namespace that it was counted in, where the telemetry says. Never stored. */
  readonly site?: string;
  /** It is known to have counted some requests, with no bad one and no time down. */
  readonly calm?: boolean;
  /** Worked out on demand: most services have nothing to do with a run, and are calm. */
  timeline(): Timeline;
}

export interface Timeline {
  readonly stretches: readonly Stretch[];
  /** When the process was counting. Outside of these, no stretch does not mean no requests. */
  readonly covered: readonly Interval[];
  /** The times in which it lost its counters, or went away. */
  readonly restarts?: readonly Interval[];
  /** The times in which it was known to be up, and when it was asked and did not answer. */
  readonly up?: readonly Interval[];
  readonly down?: readonly number[];
}

export type CountsOverTime = RequestCounts & Timeline;

/** A caller that is no known service, such as a load tool or an ingress. */
export const STRANGER = "";

export interface Telemetry {
  readonly counts: readonly RequestCounts[];
  /** The metrics or kinds of file that had any requests. */
  readonly origins: readonly string[];
  /** The names in them that are no known service. */
  readonly unmatched: readonly string[];
}

/** Why a source has nothing to say about a run, and what to do. */
export interface Silence {
  readonly reason: string;
}
