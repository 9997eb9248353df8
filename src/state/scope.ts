import { BoundedCache, derived } from "../base/cache.ts";
import { compareText } from "../base/text.ts";
import { formatTime, NS_PER_DAY } from "../base/time.ts";
import { hitsOf } from "../mapping/rows.ts";
import type { Outline } from "../model/outline.ts";
import { type RunKey, runKey } from "../model/run-key.ts";
import type { Graph } from "../view/graph.ts";
import { lastBefore, type RunRef } from "../view/series.ts";

export const MAX_AGE_DAYS = 90;

/** Which runs a question about state looks at, and how long a pass lasts. */
export interface Scope {
  /** Runs that started after this nanosecond are ignored, and ages are counted to it. Without it, to now. */
  readonly asOf?: bigint;
  readonly environment?: string;
  readonly maxAgeDays: number;
}

/** The runs in a scope, with only the newest of each series. All state is derived from this. */
export class ScopedRuns {
  readonly graph: Graph;
  readonly scope: Scope;
  /** Above the key of every run in scope. */
  readonly bound: RunKey | undefined;
  /** The ids of the experiments that had been retired by then. */
  readonly retired: ReadonlySet<string>;
  /** Newest first. */
  readonly latest: readonly RunRef[];
  /** The same without retired experiments. */
  readonly counted: readonly RunRef[];
  /** The services of the topology and those that a counted run had named by then, in any environment. Sorted. */
  readonly services: readonly string[];
  readonly #newestStale: RunKey;
  readonly #oldestFresh: RunKey | undefined;

  constructor(graph: Graph, scope: Scope, freshFrom: RunKey, retired: ReadonlySet<string>) {
    this.retired = retired;
    this.graph = graph;
    this.scope = scope;
    this.bound = scope.asOf === undefined ? undefined : runKey(scope.asOf + 1n);
    const anywhere = graph.series
      .flatMap((series) => lastBefore(series, this.bound) ?? [])
      .sort((a, b) => compareText(b.key, a.key));
    const counts = ({ series }: RunRef): boolean => !retired.has(series.outline.experiment);
    this.latest = anywhere.filter(
      ({ series }) => scope.environment === undefined || series.outline.environment === scope.environment,
    );
    this.counted = this.latest.filter(counts);

    const named = new Set(anywhere.filter(counts).flatMap(({ series }) => servicesAimedAt(series.outline)));
    this.services = graph
      .ofKind("service")
      .filter(({ id, attrs }) => attrs.declared || named.has(id))
      .map(({ id }) => id);

    const conclusive = this.latest.filter(isConclusive);
    this.#newestStale = conclusive.find(({ key }) => key < freshFrom)?.key ?? "";
    this.#oldestFresh = conclusive.findLast(({ key }) => key >= freshFrom)?.key;
  }

  /** For a run among `latest`. */
  isStale(run: RunRef): boolean {
    return run.series.outline.verdict === "passed" && this.isOld(run);
  }

  /** Whether a conclusive run among `latest` is older than a pass may be. */
  isOld({ key }: RunRef): boolean {
    return key <= this.#newestStale;
  }

  /** Whether the same runs are old when the clock has moved the line to `freshFrom`. */
  holdsAt(freshFrom: RunKey): boolean {
    return this.#newestStale < freshFrom && (this.#oldestFresh === undefined || this.#oldestFresh >= freshFrom);
  }
}

const MOST_SCOPES = 16;
const scopesOf = derived((_: Graph) => new BoundedCache<ScopedRuns>(MOST_SCOPES));

/** The same object until the store is written, a pass goes stale or the day ends. */
export function runsInScope(graph: Graph, scope: Scope = { maxAgeDays: MAX_AGE_DAYS }): ScopedRuns {
  const now = scope.asOf ?? BigInt(Date.now()) * 1_000_000n;
  const freshFrom = runKey(now - BigInt(scope.maxAgeDays) * NS_PER_DAY);
  const scopes = scopesOf(graph);
  const name = `${scope.asOf} ${scope.maxAgeDays} ${JSON.stringify(scope.environment)}`;
  const retired = graph.aliases.retiredOn(formatTime(now).slice(0, 10));
  const known = scopes.get(name);
  const scoped =
    known?.retired === retired && known.holdsAt(freshFrom) ? known : new ScopedRuns(graph, scope, freshFrom, retired);
  scopes.set(name, scoped);
  return scoped;
}

export function isConclusive({ series }: RunRef): boolean {
  return series.outline.verdict !== "inconclusive";
}

export function broke({ series }: RunRef): boolean {
  return series.outline.verdict === "broke";
}

export const servicesAimedAt = derived((outline: Outline): readonly string[] => [
  ...new Set(hitsOf(outline).map(({ service }) => service)),
]);

/** The services to which a fault was applied. */
export const servicesHit = derived(({ injections }: Outline): readonly string[] => [
  ...new Set(injections.flatMap(({ applied, hits }) => (applied ? hits.map(({ service }) => service) : []))),
]);
