import { BoundedCache, derived } from "../base/cache.ts";
import { firstOfEach } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { ARTICLES, type Article } from "../model/articles.ts";
import { nameOf } from "../model/graph.ts";
import type { InstalledPlugins } from "../model/plugins.ts";
import type { Category } from "../model/run.ts";
import { cellOf } from "../state/control-state.ts";
import { type Familiarity, KnownActions } from "../state/known-actions.ts";
import { broke, decidingRuns, experimentEnvironmentKey, isConclusive, type ScopedRuns } from "../state/scope.ts";
import { appliedTo, coverageOf, runsOn, type ShownState, stateOfService } from "../state/service-state.ts";
import { type Action, actionOf } from "../state/untested-actions.ts";
import { dependenciesOf, dependentsOf } from "../view/dependency-graph.ts";
import type { RunRef } from "../view/series.ts";

/** Far enough apart that what broke comes first, however central another service is. */
const NEEDS = { broke: 1, stale: 0.45, unchecked: 0.4, untested: 0.35, widen: 0.15 };
const STRENGTHS = { direct: 1, supporting: 0.7, indirect: 0.4 };
const NEAR_A_BREAK = 1.1;
/** Under a framework, for a rerun that maps to none of its controls. */
const UNMAPPED = 0.4;
/** The order in which to try what is untested: the commonest failures first. */
const CATEGORY_ORDER: readonly Category[] = ["outage", "latency", "network", "resource", "dns", "data", "clock"];

interface Suggestion extends Action {
  /** `widen` is an untested category on a service that others have been tried on. */
  readonly need: keyof typeof NEEDS;
  readonly category: Category;
  /** The run to repeat. */
  readonly run?: RunRef;
  readonly familiarity?: Familiarity;
}

export interface Recommendation extends Suggestion {
  readonly service: string;
  readonly dependents: number;
  /** A service that broke, and that this one depends on directly. */
  readonly brokenNeed: string | undefined;
  readonly article: Article | undefined;
  /** How many of the service's recommendations come before this one. */
  readonly round: number;
  readonly score: number;
}

export interface RecommendFilter {
  /** The controls to work toward. Without them, compliance has no bearing on the order. */
  readonly articles?: readonly Article[];
  readonly service?: string;
}

const rankings = derived((scoped: ScopedRuns) =>
  derived((installed: InstalledPlugins) => ({
    knownActions: new KnownActions(scoped, installed),
    byArticles: new BoundedCache<readonly Recommendation[]>(16),
  })),
);

/** What to run next, best first. Every service's first recommendation comes before any service's second. */
export function recommendations(
  scoped: ScopedRuns,
  installed: InstalledPlugins,
  aim: RecommendFilter,
): readonly Recommendation[] {
  const { knownActions, byArticles } = rankings(scoped)(installed);
  if (aim.service !== undefined) return rank(scoped, knownActions, [aim.service], aim.articles);
  const key = aim.articles?.map(({ id }) => id).join() ?? "any";
  return byArticles.remember(key, () => rank(scoped, knownActions, scoped.services, aim.articles));
}

function rank(
  scoped: ScopedRuns,
  knownActions: KnownActions,
  services: readonly string[],
  articles: readonly Article[] | undefined,
): Recommendation[] {
  const { graph } = scoped;
  const most = scoped.services.reduce((count, service) => Math.max(count, dependentsOf(graph, service)), 1);
  const strongest = (articles ?? ARTICLES).toSorted((a, b) => STRENGTHS[b.strength] - STRENGTHS[a.strength]);
  const all = services.flatMap((service) => {
    const dependents = dependentsOf(graph, service);
    const needs = dependenciesOf(graph).needs.get(service);
    const brokenNeed = needs?.find((id) => id !== service && stateOfService(scoped, id).state === "broke");
    const weight = (1 + dependents / most) * (brokenNeed ? NEAR_A_BREAK : 1);
    const open = articles && strongest.find((article) => cellOf(scoped, article, service).status === "untested");
    return [...reruns(scoped, service), ...untriedFaults(scoped, knownActions, service)]
      .flatMap((suggestion) => {
        const mapped = strongest.find(({ id }) => suggestion.run?.series.outline.articles.includes(id));
        const article = mapped ?? open;
        if (articles && !article) return [];
        const worth =
          articles && article ? STRENGTHS[article.strength] * (suggestion.run && !mapped ? UNMAPPED : 1) : 1;
        return {
          ...suggestion,
          service,
          dependents,
          brokenNeed,
          article,
          score: NEEDS[suggestion.need] * weight * worth,
        };
      })
      .sort((a, b) => +!a.run - +!b.run || b.score - a.score)
      .map((recommendation, round) => ({ ...recommendation, round }));
  });
  all.sort((a, b) => a.round - b.round || b.score - a.score || compareText(a.service, b.service));

  // One rerun serves every service that its experiment hits.
  let ceiling = Infinity;
  return firstOfEach(all, (one) => (one.run ? experimentEnvironmentKey(one.run.series.outline) : one)).map((one) => {
    ceiling = Math.min(ceiling, one.score / (1 + one.round));
    return { ...one, score: Number(ceiling.toFixed(3)) };
  });
}

function reruns(scoped: ScopedRuns, service: string): Suggestion[] {
  const shown = [...coverageOf(scoped, service).values()].flatMap(({ run }: ShownState) => run ?? []);
  const due = [...decidingRuns(runsOn(scoped, service)), ...shown].filter(
    (run) => broke(run) || scoped.isStale(run) || !isConclusive(run),
  );
  return firstOfEach(due, ({ series }) => experimentEnvironmentKey(series.outline)).flatMap((run) => {
    const { causes, tool } = run.series.outline;
    const applied = appliedTo(service, run).sort((a, b) => +!b.unchecked - +!a.unchecked);
    const injection = applied.find(({ fault }) => causes.some((cause) => cause.fault === fault)) ?? applied[0];
    if (!injection) return [];
    const need = broke(run) ? "broke" : isConclusive(run) ? "stale" : "unchecked";
    const action = actionOf(injection) || { plugin: tool, action: nameOf(injection.fault) };
    return { ...action, need, category: injection.category, run };
  });
}

function untriedFaults(scoped: ScopedRuns, knownActions: KnownActions, service: string): Suggestion[] {
  const coverage = coverageOf(scoped, service);
  const need = stateOfService(scoped, service).state === "untested" ? "untested" : "widen";
  const atHand = ({ familiarity }: Suggestion): number =>
    familiarity === "new" ? 0 : familiarity === "installed" ? 1 : 2;
  return CATEGORY_ORDER.flatMap((category): Suggestion[] => {
    const choice = coverage.get(category)?.state === "untested" && knownActions.choose(service, category);
    return choice ? [{ ...choice, need, category }] : [];
  }).sort((a, b) => atHand(b) - atHand(a));
}
