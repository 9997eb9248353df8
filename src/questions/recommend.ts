import { derived } from "../base/cache.ts";
import { concatMap, indexBy } from "../base/collections.ts";
import type { Article } from "../model/articles.ts";
import { judgedFaults } from "../model/outline.ts";
import type { InstalledPlugins } from "../model/plugins.ts";
import type { Policy } from "../model/policy.ts";
import type { Category } from "../model/run.ts";
import { type Risk, risksIn } from "../model/topology.ts";
import { KnownActions } from "../state/actions/known-actions.ts";
import type { DraftTool } from "../state/actions/stock-faults.ts";
import { type Build, hasEverCaught } from "../state/builds.ts";
import { cellOf } from "../state/control-state.ts";
import { fails, Gate, type ListedFinding } from "../state/gate/gate.ts";
import { acceptanceOfPair } from "../state/gate/waivers.ts";
import { type Belongs, narrowed } from "../state/ownership.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { stateOfService } from "../state/service-state.ts";
import { dependenciesOf, dependentsOf } from "../view/dependency-graph.ts";
import { articlesOf } from "../view/policy-rows.ts";
import { servicesByDependents } from "./coverage.ts";
import { allDependencies } from "./dependencies.ts";
import { dependencyTests, reruns, rerunsForBuild, runsToClear, type Suggestion, untriedFaults } from "./suggestions.ts";

const NEEDS = {
  broke: 1,
  recovered: 0.48,
  stale: 0.45,
  repeat: 0.42,
  unchecked: 0.4,
  untested: 0.35,
  unproven: 0.34,
  widen: 0.15,
};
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
  /** A service that broke, and that this one depends on directly. */
  readonly brokenNeed: string | undefined;
  /** Those of its risks that no run has tested, and that this one would. */
  readonly risks: readonly Risk[];
  readonly article: Article | undefined;
  readonly score: number;
}

/** The `round` counts from 0, for each service's best suggestion. */
interface Ranked extends Scored {
  readonly round: number;
}

export interface Recommendation extends Suggestion, Omit<Scored, "suggestion"> {
  readonly dependents: number;
  /** The tool in which `draft` could write it. */
  readonly drafter?: DraftTool;
}

export interface RecommendFilter {
  /** The controls to work toward. Without them, compliance has no bearing on the order. */
  readonly articles?: readonly Article[];
  /** What to run on this service, and on those that it needs while watching it. */
  readonly service?: string;
  readonly belongs?: Belongs;
  /** By default, the stored one. */
  readonly policy?: Policy;
  /** What to run so that these builds may go out. */
  readonly builds?: readonly Build[];
  readonly now?: bigint;
}

const knownActionsOf = derived((scoped: ScopedRuns) =>
  derived((installed: InstalledPlugins) => new KnownActions(scoped, installed)),
);

/** What to run next, best first. No score is above the one before it. */
export function* recommendations(
  scoped: ScopedRuns,
  installed: InstalledPlugins,
  filter: RecommendFilter,
): Generator<Recommendation> {
  const knownActions = knownActionsOf(scoped)(installed);
  const listed = new Set<string>();
  let ceiling = Infinity;
  for (const { suggestion, score, brokenNeed, risks, article } of inOrder(scoped, knownActions, filter)) {
    const { service, category, tool, finding } = suggestion;
    // What the gate needs is listed for each place, size and watched service. The rest is listed once.
    const job = jobOf(suggestion);
    const key = finding && fails(finding) ? `${job} ${detailsOf(suggestion)}` : job;
    if (listed.has(key)) continue;
    listed.add(key).add(job);
    ceiling = Math.min(ceiling, score);
    const [dependents, drafter] = [
      dependentsOf(scoped.graph, service),
      knownActions.drafterFor(service, category, tool),
    ];
    yield { brokenNeed, risks, article, score: Number(ceiling.toFixed(3)), dependents, drafter, ...suggestion };
  }
}

/** Equal for the reruns of one experiment, and for new experiments with one fault. */
function jobOf({ run, service, category }: Suggestion): string {
  return run ? run.series.outline.experiment : `${service} ${category}`;
}

function detailsOf({ run, place, watching }: Suggestion): string {
  return JSON.stringify([
    place,
    run
      ? judgedFaults(run.series.outline).map(({ category, hits, size }) => [category, hits[0]?.service, size])
      : watching,
  ]);
}

/** The gate's findings first, and last those that it lets through. Most callers stop before the middle is worked out. */
function* inOrder(scoped: ScopedRuns, knownActions: KnownActions, filter: RecommendFilter): Generator<Scored> {
  const { service, belongs, policy = scoped.graph.policy, builds = [] } = filter;
  const named = [...new Set([...builds.map((build) => build.service), ...(service === undefined ? [] : [service])])];
  const services = narrowed(named.length > 0 ? named : servicesByDependents(scoped), belongs);
  const scored = scorer(scoped, filter.articles);
  const hasCaught = ({ suggestion: { run } }: Scored): number =>
    +builds.some((build) => run !== undefined && hasEverCaught(scoped, run, build.service));
  const ranked = (suggestions: readonly Suggestion[]): Ranked[] => {
    const inTurn = inRounds(concatMap(suggestions, scored));
    return builds.length > 0 ? inTurn.sort((a, b) => hasCaught(b) - hasCaught(a)) : inTurn;
  };
  const toClear = (some: readonly ListedFinding[]): Suggestion[] =>
    concatMap(some, (finding) => runsToClear(finding, knownActions));

  const gate = new Gate(scoped, policy, { builds, now: filter.now });
  const isNarrowed = named.length > 0 || belongs !== undefined;
  // Each service's first break leads the list, so a short list needs no other finding. Under a framework it may not
  // lead, since the score then depends on controls too. The caller skips these breaks when they come again below.
  const breaks = filter.articles ? [] : gate.breaks(services, isNarrowed);
  yield* ranked(toClear(breaks.filter(fails))).filter(({ round }) => round === 0);
  const findings = gate.findings(services, isNarrowed);
  yield* ranked(toClear(findings.filter(fails)));

  const letThrough = toClear(findings.filter((finding) => !fails(finding)));
  const postponed = new Set(letThrough.map(jobOf));
  const chosen = new Set(services);
  const dependencies = allDependencies(scoped).filter(
    ({ from, to }) =>
      (chosen.has(from) || chosen.has(to)) && !acceptanceOfPair(scoped.graph, policy.acceptances, { from, to }),
  );
  const isDue = (one: Suggestion): boolean => !postponed.has(jobOf(one));
  yield* ranked(builds.flatMap((build) => rerunsForBuild(scoped, build)).filter(isDue));
  const own = concatMap(services, (id) => [...reruns(scoped, id), ...untriedFaults(scoped, knownActions, id)]);
  yield* ranked([...dependencyTests(scoped, knownActions, dependencies), ...own].filter(isDue));
  yield* ranked(letThrough);
}

/** Takes turns among services: each one's best suggestion, then each one's second at half its score, and so on. */
function inRounds(all: readonly Scored[]): Ranked[] {
  const byService = indexBy(all, ({ suggestion }) => [suggestion.service]);
  const inTurn = concatMap([...byService.keys()].sort(), (service) => {
    const jobs = new Map<string, number>();
    const own = byService.get(service) ?? [];
    return own
      .sort((a, b) => +!a.suggestion.run - +!b.suggestion.run || b.score - a.score)
      .map(({ suggestion, brokenNeed, risks, article, score }) => {
        const job = jobOf(suggestion);
        const round = jobs.get(job) ?? jobs.size;
        jobs.set(job, round);
        return { suggestion, brokenNeed, risks, article, score: score / (1 + round), round };
      });
  });
  return inTurn.sort((a, b) => a.round - b.round || b.score - a.score);
}

/** Scores a suggestion, or drops it if it serves none of the controls asked about. */
function scorer(scoped: ScopedRuns, articles: readonly Article[] | undefined): (suggestion: Suggestion) => Scored[] {
  const { graph } = scoped;
  const [mostUsed = ""] = servicesByDependents(scoped);
  const most = Math.max(dependentsOf(graph, mostUsed), 1);
  const strongest = (articles ?? graph.articles).toSorted((a, b) => STRENGTHS[b.strength] - STRENGTHS[a.strength]);
  return (suggestion) => {
    const { service, need, run, watching = service } = suggestion;
    const ids = run ? articlesOf(run.series.outline, service) : [];
    const mapped = ids.length > 0 ? strongest.find(({ id }) => ids.includes(id)) : undefined;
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
    return [{ suggestion, brokenNeed, risks, article, score }];
  };
}
