import { derived } from "../base/cache.ts";
import { firstOfEach, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { Article } from "../model/articles.ts";
import type { RunRef } from "../view/series.ts";
import { broke, decidingRuns, isConclusive, type ScopedRuns, servicesHit } from "./scope.ts";
import { runsOn } from "./service-state.ts";

export const CELL_STATUSES = ["broken", "evidenced", "untested"] as const;
export type CellStatus = (typeof CELL_STATUSES)[number];

/** What the runs show of one control on one service. */
export interface LineageCell {
  readonly article: Article;
  readonly service: string;
  readonly status: CellStatus;
  readonly stale: boolean;
  /** The run that broke it, or that evidences it. */
  readonly run?: RunRef;
  /** Sorted. */
  readonly experiments: readonly string[];
}

type Finding = Omit<LineageCell, "article" | "service">;

const UNTESTED: Finding = { status: "untested", stale: false, experiments: [] };

export function cellOf(scoped: ScopedRuns, article: Article, service: string): LineageCell {
  return { article, service, ...(findings(scoped).get(article.id)?.get(service) ?? UNTESTED) };
}

/** The cells of some controls and services: broken, stale, evidenced, then untested, each by article and service. */
export class Lineage {
  readonly counts: Readonly<Record<CellStatus | "stale", number>>;
  readonly #scoped: ScopedRuns;
  readonly #articles: readonly Article[];
  readonly #services: readonly string[];
  readonly #tested: Record<"broken" | "stale" | "fresh", LineageCell[]> = { broken: [], stale: [], fresh: [] };

  constructor(scoped: ScopedRuns, articles: readonly Article[], service?: string) {
    this.#scoped = scoped;
    this.#articles = articles.toSorted((a, b) => compareText(a.id, b.id));
    this.#services = service === undefined ? scoped.services : [service];
    const { broken, stale, fresh } = this.#tested;
    for (const article of this.#articles) {
      for (const [id, finding] of findings(scoped).get(article.id) ?? []) {
        if (service !== undefined && id !== service) continue;
        (finding.status === "broken" ? broken : finding.stale ? stale : fresh).push({
          article,
          service: id,
          ...finding,
        });
      }
    }
    const evidenced = stale.length + fresh.length;
    const untested = articles.length * this.#services.length - evidenced - broken.length;
    this.counts = { evidenced, broken: broken.length, untested, stale: stale.length };
  }

  *cells(only?: CellStatus | "stale"): Generator<LineageCell> {
    if (!only || only === "broken") yield* this.#tested.broken;
    if (!only || only === "evidenced" || only === "stale") yield* this.#tested.stale;
    if (!only || only === "evidenced") yield* this.#tested.fresh;
    if (only && only !== "untested") return;
    for (const article of this.#articles) {
      const tested = findings(this.#scoped).get(article.id);
      for (const service of this.#services) if (!tested?.has(service)) yield { article, service, ...UNTESTED };
    }
  }
}

/** The worst status among the services on which a control was tested. */
export function statusOfArticle(scoped: ScopedRuns, article: string): CellStatus {
  const tested = [...(findings(scoped).get(article)?.values() ?? [])];
  return tested.some(({ status }) => status === "broken") ? "broken" : tested.length > 0 ? "evidenced" : "untested";
}

/** The ids of the articles that some counted run maps to. */
export const articlesInUse = derived(
  (scoped: ScopedRuns) => new Set(scoped.counted.flatMap(({ series }) => series.outline.articles)),
);

/** The articles that no pass has ever evidenced, anywhere or on one service. */
export function unevidenced(scoped: ScopedRuns, articles: readonly Article[], service?: string): Article[] {
  const outlines = (service === undefined ? scoped.counted : runsOn(scoped, service)).map((run) => run.series.outline);
  const evidenced = new Set(outlines.flatMap((outline) => (outline.verdict === "passed" ? outline.articles : [])));
  return articles.filter(({ id }) => !evidenced.has(id));
}

/** The experiments whose results would count toward one of these controls, if only they named a service. */
export function withoutService(scoped: ScopedRuns, articles: readonly Article[]): string[] {
  const outlines = decidingRuns(scoped.counted.filter(({ series }) => servicesHit(series.outline).length === 0))
    .map(({ series }) => series.outline)
    .filter((outline) => articles.some(({ id }) => outline.articles.includes(id)));
  return [...new Set(outlines.map(({ experiment }) => experiment))].sort();
}

/** By article, then by service in order. */
const findings = derived((scoped: ScopedRuns) => {
  const byArticle = new Map<string, Map<string, Finding>>();
  for (const service of scoped.services) {
    const conclusive = runsOn(scoped, service).filter(isConclusive);
    for (const [article, runs] of indexBy(conclusive, ({ series }) => series.outline.articles)) {
      byArticle.set(article, (byArticle.get(article) ?? new Map()).set(service, judge(scoped, decidingRuns(runs))));
    }
  }
  return byArticle;
});

function judge(scoped: ScopedRuns, decided: readonly RunRef[]): Finding {
  const experiments = [...new Set(decided.map(({ series }) => series.outline.experiment))].sort();
  const broken = decided.find(broke);
  if (broken) return { status: "broken", stale: false, run: broken, experiments };
  // One recent pass is recent evidence, but only for its own environment.
  const newest = firstOfEach(decided, ({ series }) => series.outline.environment);
  const stale = newest.find((run) => scoped.isStale(run));
  return { status: "evidenced", stale: stale !== undefined, run: stale ?? newest[0], experiments };
}
