import { firstOfEach, indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { Article } from "../model/articles.ts";
import { decidingRuns } from "../state/breaks.ts";
import { type CellStatus, evidenceByArticle, type LineageCell, NO_EVIDENCE } from "../state/control-state.ts";
import { openerOf } from "../state/experiment-state.ts";
import type { ScopedRuns } from "../state/scope.ts";
import { runsOn, runsOnNone, speaksFor } from "../state/service-state.ts";
import { placeKey } from "../view/place.ts";
import { articlesOf } from "../view/policy-rows.ts";
import type { RunRef } from "../view/series.ts";

/** The cells of some controls and services: broken, stale, evidenced, then untested, each by article and service. */
export class Lineage {
  readonly counts: Readonly<Record<CellStatus | "stale", number>>;
  readonly #scoped: ScopedRuns;
  readonly #articles: readonly Article[];
  readonly #services: readonly string[];
  readonly #tested: Record<"broken" | "stale" | "fresh", LineageCell[]> = { broken: [], stale: [], fresh: [] };

  constructor(scoped: ScopedRuns, articles: readonly Article[], services: readonly string[]) {
    this.#scoped = scoped;
    this.#articles = articles.toSorted((a, b) => compareText(a.id, b.id));
    this.#services = services;
    const wanted = services === scoped.services ? undefined : new Set(services);
    const { broken, stale, fresh } = this.#tested;
    for (const article of this.#articles) {
      for (const [id, evidence] of evidenceByArticle(scoped).get(article.id) ?? []) {
        if (wanted && !wanted.has(id)) continue;
        (evidence.status === "broken" ? broken : evidence.stale ? stale : fresh).push({
          article,
          service: id,
          ...evidence,
        });
      }
    }
    const evidenced = stale.length + fresh.length;
    const untested = articles.length * this.#services.length - evidenced - broken.length;
    this.counts = { evidenced, broken: broken.length, untested, stale: stale.length };
  }

  /** The counts of each control. */
  totals(): ({ readonly article: Article } & Record<CellStatus, number>)[] {
    const tested = indexBy(Object.values(this.#tested).flat(), ({ article }) => [article.id]);
    return this.#articles.map((article) => {
      const cells = tested.get(article.id) ?? [];
      const broken = cells.filter(({ status }) => status === "broken").length;
      return { article, broken, evidenced: cells.length - broken, untested: this.#services.length - cells.length };
    });
  }

  *cells(only?: CellStatus | "stale"): Generator<LineageCell> {
    if (!only || only === "broken") yield* this.#tested.broken;
    if (!only || only === "evidenced" || only === "stale") yield* this.#tested.stale;
    if (!only || only === "evidenced") yield* this.#tested.fresh;
    if (only && only !== "untested") return;
    for (const article of this.#articles) {
      const tested = evidenceByArticle(this.#scoped).get(article.id);
      for (const service of this.#services) if (!tested?.has(service)) yield { article, service, ...NO_EVIDENCE };
    }
  }
}

/** Of some open failures, newest first, the one in each place whose break has been open longest. The oldest comes first. */
export function oldestBreaks(scoped: ScopedRuns, failures: readonly RunRef[]): { run: RunRef; opened: RunRef }[] {
  const dated = failures.map((run) => ({ run, opened: openerOf(scoped, run) }));
  return firstOfEach(
    dated.sort((a, b) => compareText(a.opened.key, b.opened.key)),
    ({ run }) => placeKey(run.series.outline),
  );
}

/** The experiments whose results would count toward one of these controls, if only they named a service. */
export function withoutService(scoped: ScopedRuns, articles: readonly Article[]): string[] {
  const outlines = decidingRuns(scoped, runsOnNone(scoped))
    .map(({ series }) => series.outline)
    .filter((outline) => articles.some(({ id }) => articlesOf(outline).includes(id)));
  return [...new Set(outlines.map(({ experiment }) => experiment))].sort();
}

/** The articles that no pass has ever evidenced, anywhere or on one service. */
export function unevidenced(scoped: ScopedRuns, articles: readonly Article[], service?: string): Article[] {
  const outlines = (
    service === undefined ? scoped.counted : runsOn(scoped, service).filter((run) => speaksFor(run, service))
  ).map((run) => run.series.outline);
  const evidenced = new Set(
    outlines.flatMap((outline) => (outline.verdict === "passed" ? articlesOf(outline, service) : [])),
  );
  return articles.filter(({ id }) => !evidenced.has(id));
}
