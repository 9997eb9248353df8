import { BoundedCache, derived } from "../base/cache.ts";
import { firstOfEach } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { Article } from "../model/articles.ts";
import type { InstalledPlugins } from "../model/plugins.ts";
import type { Category } from "../model/run.ts";
import type { Risk } from "../model/topology.ts";
import { risksIn } from "../model/topology.ts";
import { KnownActions } from "../state/actions/known-actions.ts";
import type { DraftTool } from "../state/actions/stock-faults.ts";
import { cellOf } from "../state/control-state.ts";
import type { Belongs } from "../state/ownership.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { servicesInScope, stateOfService } from "../state/service-state.ts";
import { dependenciesOf, dependentsOf } from "../view/dependency-graph.ts";
import { trackKey } from "../view/place.ts";
import { articlesOf } from "../view/policy-rows.ts";
import { allDependencies } from "./dependencies.ts";
import type { Suggestion } from "./suggestions.ts";
import { dependencyTests, reruns, rerunsOfFailedChecks, untriedFaults } from "./suggestions.ts";

/** Far enough apart that what broke comes first, however central another service is. */
const NEEDS = { broke: 1, recovered: 0.48, stale: 0.45, unchecked: 0.4, untested: 0.35, unproven: 0.34, widen: 0.15 };
const STRENGTHS = { direct: 1, supporting: 0.7, indirect: 0.4 };
/** The category of fault that would show whether a risk is real. Each such risk adds a fifth to a score. */
const TESTED_BY: Readonly<Record<Risk, Category>> = {
  single_replica: "outage",
  no_readiness_probe: "outage",
  no_disruption_budget: "outage",
  no_limits: "resource",
};
const PER_RISK = 0.2;
const NEAR_A_BREAK = 1.1;
/** Under a framework, for a rerun that maps to none of its controls. */
const UNMAPPED = 0.4;

interface Scored {
  readonly suggestion: Suggestion;
  /** Equal for suggestions that differ only in where they are to be run. */
  readonly job: string;
  /** A service that broke, and that this one depends on directly. */
  readonly brokenNeed: string | undefined;
  /** Those of its risks that no run has tested, and that this one would. */
  readonly risks: readonly Risk[];
  readonly article: Article | undefined;
  /** How many of the service's recommendations come before this one. */
  round: number;
  readonly score: number;
}

export interface Recommendation extends Suggestion, Omit<Scored, "suggestion" | "job" | "round"> {
  readonly dependents: number;
  /** The tool in which `draft` could write it. */
  readonly drafter?: DraftTool;
  /** For a rerun: the same one in each other place where it is due. */
  readonly elsewhere?: readonly Suggestion[];
}

/** Thousands are ranked and a few are shown, so each is filled in only when it is asked for. */
export interface Ranking {
  readonly length: number;
  slice(from: number, to: number): Recommendation[];
}

interface Ranked {
  readonly scored: Scored;
  /** Never above that of the one before. */
  readonly score: number;
  readonly elsewhere: Suggestion[];
}

export interface RecommendFilter {
  /** The controls to work toward. Without them, compliance has no bearing on the order. */
  readonly articles?: readonly Article[];
  /** What to run on this service, and on those that it needs while watching it. */
  readonly service?: string;
  readonly belongs?: Belongs;
}

const rankings = derived((scoped: ScopedRuns) =>
  derived((installed: InstalledPlugins) => ({
    knownActions: new KnownActions(scoped, installed),
    byFilter: new BoundedCache<readonly Ranked[]>(64),
  })),
);

/** What to run next, best first. Every service's first recommendation comes before any service's second. */
export function recommendations(scoped: ScopedRuns, installed: InstalledPlugins, filter: RecommendFilter): Ranking {
  const { knownActions, byFilter } = rankings(scoped)(installed);
  const { service, belongs } = filter;
  const key = filter.articles?.map(({ id }) => id).join() ?? "any";
  const ranked = byFilter.remember(`${key} ${service}`, () => rank(scoped, knownActions, filter));
  const concerns = ({ scored: { suggestion: one } }: Ranked): boolean =>
    !belongs || belongs(one.service) || belongs(one.watching ?? one.service);
  const kept = belongs ? ranked.filter(concerns) : ranked;
  const filledIn = ({
    scored: { suggestion, brokenNeed, risks, article },
    score,
    elsewhere,
  }: Ranked): Recommendation => ({
    brokenNeed,
    risks,
    article,
    elsewhere,
    score: Number(score.toFixed(3)),
    dependents: dependentsOf(scoped.graph, suggestion.service),
    drafter: knownActions.drafterFor(suggestion.service, suggestion.category, suggestion.tool),
    ...suggestion,
  });
  return { length: kept.length, slice: (from, to) => kept.slice(from, to).map(filledIn) };
}

function rank(scoped: ScopedRuns, knownActions: KnownActions, { service, articles }: RecommendFilter): Ranked[] {
  const scored = scorer(scoped, articles);
  const services = service === undefined ? servicesInScope(scoped) : [service];
  const dependencies = allDependencies(scoped).filter(
    ({ from, to }) => service === undefined || from === service || to === service,
  );
  const aboutPairs = [
    ...services.flatMap((id) => rerunsOfFailedChecks(scoped, id)),
    ...dependencyTests(scoped, knownActions, dependencies),
  ].flatMap(scored);
  // Asked about one service, its own first recommendation comes before new experiments on those that it needs.
  for (const one of aboutPairs)
    one.round = Number((service ?? one.suggestion.service) !== one.suggestion.service && !one.suggestion.run);
  const aboutServices = services.flatMap((id) => {
    const own = [...reruns(scoped, id), ...untriedFaults(scoped, knownActions, id)]
      .flatMap(scored)
      .sort((a, b) => +!a.suggestion.run - +!b.suggestion.run || b.score - a.score);
    const rounds = new Map<string, number>();
    for (const one of own) {
      one.round = rounds.get(one.job) ?? rounds.size;
      rounds.set(one.job, one.round);
    }
    return own;
  });
  const all = [...aboutPairs, ...aboutServices].sort(
    (a, b) => a.round - b.round || b.score - a.score || compareText(a.suggestion.service, b.suggestion.service),
  );

  // One rerun serves every service that its experiment hits or watches.
  const distinct = firstOfEach(all, ({ suggestion: { run }, job }) => (run ? trackKey(run.series.outline) : job));
  const byJob = new Map<string, Ranked>();
  let ceiling = Infinity;
  for (const one of distinct) {
    const first = byJob.get(one.job);
    first?.elsewhere.push(one.suggestion);
    if (first) continue;
    ceiling = Math.min(ceiling, one.score / (1 + one.round));
    byJob.set(one.job, { scored: one, score: ceiling, elsewhere: [] });
  }
  return [...byJob.values()];
}

/** Scores a suggestion, or drops it if it serves none of the controls asked about. */
function scorer(scoped: ScopedRuns, articles: readonly Article[] | undefined): (suggestion: Suggestion) => Scored[] {
  const { graph } = scoped;
  const most = scoped.services.reduce((count, service) => Math.max(count, dependentsOf(graph, service)), 1);
  const strongest = (articles ?? graph.articles).toSorted((a, b) => STRENGTHS[b.strength] - STRENGTHS[a.strength]);
  return (suggestion) => {
    const { service, need, run, watching = service } = suggestion;
    const mapped = run && strongest.find(({ id }) => articlesOf(run.series.outline, service).includes(id));
    const article = mapped ?? (articles && strongest.find((one) => cellOf(scoped, one, service).status === "untested"));
    if (articles && !article) return [];
    const needs = dependenciesOf(graph).needs.get(service);
    const brokenNeed = needs?.find((id) => id !== service && stateOfService(scoped, id).state === "broke");
    // A dependency matters as much as the service that has it.
    const centrality = 1 + dependentsOf(graph, need === "unproven" ? watching : service) / most;
    const worth = articles && article ? STRENGTHS[article.strength] * (run && !mapped ? UNMAPPED : 1) : 1;
    const isNew = need === "untested" || need === "widen";
    const risks = isNew
      ? risksIn(graph.nodes.get(service)?.attrs ?? {}).filter((risk) => TESTED_BY[risk] === suggestion.category)
      : [];
    const score = NEEDS[need] * centrality * (1 + PER_RISK * risks.length) * (brokenNeed ? NEAR_A_BREAK : 1) * worth;
    const job = `${service}\0${run ? run.series.outline.experiment : suggestion.category}`;
    return [{ suggestion, job, brokenNeed, risks, article, round: 0, score }];
  };
}
