import type { Article } from "../model/articles.ts";
import { compareText } from "../model/text.ts";
import { derived, firstOfEach, indexBy } from "./derived.ts";
import { broke, deciding, type Estate, isConclusive, servicesHit } from "./estate.ts";
import type { RunRef } from "./series.ts";
import { runsOn } from "./standing.ts";

export const CELL_STATUSES = ["broken", "evidenced", "untested"] as const;
export type CellStatus = (typeof CELL_STATUSES)[number];

/** What the runs show of one control on one service. */
export interface Cell {
  readonly article: Article;
  readonly service: string;
  readonly status: CellStatus;
  readonly stale: boolean;
  /** The run that broke it, or that evidences it. */
  readonly run?: RunRef;
  /** Sorted. */
  readonly experiments: readonly string[];
}

type Finding = Omit<Cell, "article" | "service">;

const UNTESTED: Finding = { status: "untested", stale: false, experiments: [] };

export function cellOf(estate: Estate, article: Article, service: string): Cell {
  return { article, service, ...(findings(estate).get(article.id)?.get(service) ?? UNTESTED) };
}

/** The cells of some controls and services: broken, stale, evidenced, then untested, each by article and service. */
export class Lineage {
  readonly counts: Readonly<Record<CellStatus | "stale", number>>;
  readonly #estate: Estate;
  readonly #articles: readonly Article[];
  readonly #services: readonly string[];
  readonly #tested: Record<"broken" | "stale" | "fresh", Cell[]> = { broken: [], stale: [], fresh: [] };

  constructor(estate: Estate, articles: readonly Article[], service?: string) {
    this.#estate = estate;
    this.#articles = articles.toSorted((a, b) => compareText(a.id, b.id));
    this.#services = service === undefined ? estate.services : [service];
    const { broken, stale, fresh } = this.#tested;
    for (const article of this.#articles) {
      for (const [id, finding] of findings(estate).get(article.id) ?? []) {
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

  *cells(only?: CellStatus | "stale"): Generator<Cell> {
    if (!only || only === "broken") yield* this.#tested.broken;
    if (!only || only === "evidenced" || only === "stale") yield* this.#tested.stale;
    if (!only || only === "evidenced") yield* this.#tested.fresh;
    if (only && only !== "untested") return;
    for (const article of this.#articles) {
      const tested = findings(this.#estate).get(article.id);
      for (const service of this.#services) if (!tested?.has(service)) yield { article, service, ...UNTESTED };
    }
  }
}

/** The worst status among the services on which a control was tested. */
export function statusOfArticle(estate: Estate, article: string): CellStatus {
  const tested = [...(findings(estate).get(article)?.values() ?? [])];
  return tested.some(({ status }) => status === "broken") ? "broken" : tested.length > 0 ? "evidenced" : "untested";
}

/** The ids of the articles that some counted run maps to. */
export const articlesInUse = derived(
  (estate: Estate) => new Set(estate.counted.flatMap(({ series }) => series.outline.articles)),
);

/** The articles that no pass has ever evidenced, anywhere or on one service. */
export function unevidenced(estate: Estate, articles: readonly Article[], service?: string): Article[] {
  const outlines = (service === undefined ? estate.counted : runsOn(estate, service)).map((run) => run.series.outline);
  const evidenced = new Set(outlines.flatMap((outline) => (outline.verdict === "passed" ? outline.articles : [])));
  return articles.filter(({ id }) => !evidenced.has(id));
}

/** The experiments whose results would count toward one of these controls, if only they named a service. */
export function withoutService(estate: Estate, articles: readonly Article[]): string[] {
  const outlines = deciding(estate.counted.filter(({ series }) => servicesHit(series.outline).length === 0))
    .map(({ series }) => series.outline)
    .filter((outline) => articles.some(({ id }) => outline.articles.includes(id)));
  return [...new Set(outlines.map(({ experiment }) => experiment))].sort();
}

/** By article, then by service in order. */
const findings = derived((estate: Estate) => {
  const byArticle = new Map<string, Map<string, Finding>>();
  for (const service of estate.services) {
    const conclusive = runsOn(estate, service).filter(isConclusive);
    for (const [article, runs] of indexBy(conclusive, ({ series }) => series.outline.articles)) {
      byArticle.set(article, (byArticle.get(article) ?? new Map()).set(service, judge(estate, deciding(runs))));
    }
  }
  return byArticle;
});

function judge(estate: Estate, decided: readonly RunRef[]): Finding {
  const experiments = [...new Set(decided.map(({ series }) => series.outline.experiment))].sort();
  const broken = decided.find(broke);
  if (broken) return { status: "broken", stale: false, run: broken, experiments };
  // One recent pass is recent evidence, but only for its own environment.
  const newest = firstOfEach(decided, ({ series }) => series.outline.environment);
  const stale = newest.find((run) => estate.isStale(run));
  return { status: "evidenced", stale: stale !== undefined, run: stale ?? newest[0], experiments };
}
