import { withCostlyNamesCut, withEveryTextCut } from "./long-names.ts";
import { estimateTokens } from "./token-estimate.ts";

/** What an answer with default arguments may cost is 2,000 tokens. This leaves room for a notice, and for our estimate. */
const BUDGET = 1_800;
const NOTICE_BUDGET = 200;
/** The characters left of each text when one item is too much. Even the least keeps a UUID's id whole. */
const TEXT_KEPT = { usual: 100, least: 50 };

/**
 * The answer for `limit` items. Without a limit, for `usual` items or as many fewer as fit the budget, since a store
 * decides how long its names are. Names that would crowd out the rest are cut. `first` is the size to try first.
 */
export function fitToBudget<Result>(
  limit: number | undefined,
  usual: number,
  answer: (limit: number) => Result,
  first = usual,
): Result {
  if (limit !== undefined) return answer(limit);
  let [fitting, tooMany] = [0, usual + 1];
  let best: Result | undefined;
  for (let size = first; ; ) {
    const { result, tokens } = measured(answer(size));
    if (tokens > BUDGET && size === 1) {
      const cut = withEveryTextCut(result, TEXT_KEPT.usual);
      return fitsBudget(cut) ? cut : withEveryTextCut(result, TEXT_KEPT.least);
    }
    const hadUpperBound = tooMany <= usual;
    if (tokens <= BUDGET) [best, fitting] = [result, size];
    else tooMany = size;
    const nearlyFull = best === result && tooMany <= usual && tokens > 0.7 * BUDGET;
    if (best !== undefined && (nearlyFull || fitting + 1 === tooMany)) return best;
    // Items are mostly of a size, so guesses are by proportion. One huge name defeats that; halving does not.
    const filling = (size * BUDGET) / tokens;
    const inProportion = tokens > BUDGET ? Math.floor(0.95 * filling) : Math.ceil(filling);
    const guess = best !== undefined && hadUpperBound ? (fitting + tooMany) >> 1 : inProportion;
    size = Math.max(fitting + 1, Math.min(tooMany - 1, guess));
  }
}

function measured<Result>(whole: Result): { result: Result; tokens: number } {
  const json = JSON.stringify(whole);
  const tokens = estimateTokens(json);
  const result = tokens > BUDGET ? withCostlyNamesCut(whole, json) : whole;
  return { result, tokens: result === whole ? tokens : estimateTokens(JSON.stringify(result)) };
}

/** The notices of an answer, with their costly names cut if they would overrun the room that is left for them. */
export function fittedNotices(notices: readonly string[]): readonly string[] {
  const text = notices.join(" ");
  return estimateTokens(text) > NOTICE_BUDGET ? withCostlyNamesCut(notices, text) : notices;
}

export function fitsBudget(result: unknown): boolean {
  return estimateTokens(JSON.stringify(result)) <= BUDGET;
}

/** `next_offset`, if a page that ends at `end` leaves some of `total` items out. */
export function continuation(end: number, total: number): { next_offset?: number } {
  return end < total ? { next_offset: end } : {};
}

export function moreLine({ next_offset }: { next_offset?: number }): string[] {
  return next_offset === undefined ? [] : [`more: offset ${next_offset}`];
}
