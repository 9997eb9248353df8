import type { Category } from "../model/run.ts";
import type { FaultSize } from "../model/size.ts";
import type { Interval } from "./intervals.ts";

/** All that measuring needs to know of a store. It is plain JSON, since a team's server may be what sends it. */
export interface MeasuringPlan {
  readonly services: readonly PlannedService[];
  /** Oldest first. */
  readonly runs: readonly PlannedRun[];
  readonly skipped: readonly Skipped[];
  /** The store's environments that these runs are not of. */
  readonly other_environments: readonly string[];
}

export interface Skipped {
  /** A `run:` id. */
  readonly run: string;
  readonly reason: string;
}

export interface PlannedService {
  /** A `svc:` id, as are all services below. */
  readonly id: string;
  /** False if only runs name it. */
  readonly declared: boolean;
  readonly aliases: readonly string[];
  readonly namespace?: string;
  readonly health?: string;
  readonly check?: string;
  readonly slow_ms?: number;
  readonly tolerated_percent?: number;
  readonly needs: readonly string[];
  /** The services under whose faults it has ever broken. */
  readonly broke_under: readonly string[];
}

export interface PlannedRun {
  /** Without `run:`. */
  readonly id: string;
  readonly aim: string;
  readonly faults: readonly TimedFault[];
  /** When the faults of other runs were in place, around that time and in that environment. */
  readonly others: readonly Interval[];
}

export interface TimedFault extends Interval {
  readonly rank: number;
  readonly hits: readonly string[];
  /** The namespace of the first of them, if the run names one. */
  readonly namespace?: string;
  readonly category: Category;
  readonly size?: FaultSize;
  /** It took an instant, such as a pod kill, and the interval is the time given to its effects. */
  readonly one_off?: true;
  /** Below 1 where the fault is known to have lasted only this share of the interval, but not which part. */
  readonly filled: number;
}

/** Which runs to measure. By default, each that has no measurement yet. */
export interface RunChoice {
  /** Ids, as a person gave them. */
  readonly runs?: readonly string[];
  /** Only those that were ingested from these files and folders. */
  readonly sources?: readonly string[];
  readonly environment?: string;
  readonly again?: boolean;
}
