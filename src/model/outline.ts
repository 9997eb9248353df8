import type { JsonObject } from "../base/json.ts";
import type { Article } from "./articles.ts";
import type { Category, Status, Verdict } from "./run.ts";
import type { FaultSize } from "./size.ts";

/**
 * What a run says about the graph, leaving out its own id, times and outputs. An experiment's runs share a handful of
 * outlines however many they are, which is why answers do not slow down as history grows. Stored as JSON.
 */
export interface Outline {
  readonly tool: string;
  /** An `exp:` id. Faults, services and articles below are ids too. */
  readonly experiment: string;
  readonly status: Status;
  readonly verdict: Verdict;
  /** Why the run is inconclusive, in words that hold nothing of the one run. */
  readonly reason?: string;
  readonly environment?: string;
  /** In the order of the method, without clean-up steps. */
  readonly injections: readonly Injection[];
  /** Services that the experiment is about although it has no fault for them. */
  readonly targets?: readonly Hit[];
  readonly causes: readonly Cause[];
  readonly articles: readonly string[];
  readonly failing_actions: readonly string[];
  readonly guard?: string;
  /** Of a conclusive run, those that followed a fault. A run that was mapped for store format 1 lacks the list. */
  readonly checks?: readonly CheckResult[];
  /** By name. Their faults may still be in place. */
  readonly failed_rollbacks?: readonly string[];
  readonly undated?: true;
  /** These two are added on reading, from a team's notes and policy, and are never stored. */
  readonly void?: true;
  readonly policy_articles?: readonly PolicyArticle[];
}

export interface PolicyArticle {
  readonly article: Article;
  /** For a control that is mapped by category: the services that were hit by such a fault. */
  readonly services?: readonly string[];
}

/** How one check fared under a run's faults, over all the times that it ran. */
export interface CheckResult {
  readonly name: string;
  /** `recovered`: it missed while the fault lasted and held afterwards, in a run that passed. */
  readonly outcome: "held" | "recovered" | "failed";
  /** `after` if it never ran while a fault lasted. */
  readonly checked: "during" | "after";
  /** The services that it watches. A loopback host among them counts only if an alias names it. */
  readonly services: readonly Hit[];
  /** The places in `injections` of the faults that it followed. Absent when it followed all that were applied. */
  readonly faults?: readonly number[];
}

/** The applied faults that a check speaks of. */
export function faultsBefore({ injections }: Outline, { faults }: CheckResult): Injection[] {
  return injections.filter(({ applied }, index) => applied && (faults?.includes(index) ?? true));
}

export interface Injection {
  readonly fault: string;
  /** The attrs of the fault's node. */
  readonly attrs: JsonObject;
  readonly category: Category;
  /** False when the step failed or never started: the run meant to do it, and did not. */
  readonly applied: boolean;
  readonly hits: readonly Hit[];
  readonly size?: FaultSize;
  /** The run passed or broke, but on checks that all ended before this fault began. Its verdict says nothing of it. */
  readonly unchecked?: true;
}

export interface Hit {
  readonly service: string;
  readonly via: string;
  readonly endpoint?: string;
  readonly namespace?: string;
}

export interface Cause {
  readonly fault: string;
  readonly basis: "action_failed" | "sole_fault";
}
