import { withCostlyNamesCut, withEveryTextCut } from "./long-names.ts";

/** What an answer with default arguments may cost is 2,000 tokens. This leaves room for a notice, and for our estimate. */
const BUDGET = 1_800;
const NOTICE_BUDGET = 200;

/**
 * The answer for `limit` items. Without a limit, for `usual` items or as many fewer as fit the budget, since a store
 * decides how long its names are. Names that would crowd out the rest are cut.
 */
export function fitToBudget<Result>(
  limit: number | undefined,
  usual: number,
  answer: (limit: number) => Result,
): Result {
  if (limit !== undefined) return answer(limit);
  let [fitting, tooMany] = [0, usual + 1];
  let best: Result | undefined;
  for (let size = usual; ; ) {
    const { result, tokens } = measured(answer(size));
    if (tokens > BUDGET && size === 1) return withEveryTextCut(result);
    if (tokens <= BUDGET) [best, fitting] = [result, size];
    else tooMany = size;
    const nearlyFull = best === result && tokens > 0.7 * BUDGET;
    if (best !== undefined && (nearlyFull || fitting + 1 === tooMany)) return best;
    // Items are mostly of a size, so the first guess is by proportion. One huge name defeats that; halving does not.
    const guess = best === undefined ? Math.floor((0.95 * size * BUDGET) / tokens) : (fitting + tooMany) >> 1;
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

const [LOWER, UPPER, DIGIT, SPACE, MARK] = [0, 1, 2, 3, 4];
const IS_VOWEL = Uint8Array.from({ length: 128 }, (_, code) => Number("aeiou".includes(String.fromCharCode(code))));

/**
 * Errs on the high side of what a tokenizer would count, in one pass and with no vocabulary. A word costs a token and a
 * little per letter; what reads like no word (clusters of consonants, changes of case, other scripts) costs much more.
 */
export function estimateTokens(text: string): number {
  let [tokens, last, consonants] = [0, MARK, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    let sort = MARK;
    if (code >= 97 && code <= 122) {
      sort = LOWER;
      consonants = IS_VOWEL[code] ? 0 : last <= UPPER ? consonants + 1 : 1;
      tokens += last > UPPER ? 1 : consonants > 2 ? 0.75 : 0.25;
    } else if (code >= 65 && code <= 90) {
      sort = UPPER;
      tokens += last === UPPER ? 0.7 : 1.2;
    } else if (code >= 48 && code <= 57) {
      sort = DIGIT;
      tokens += last === DIGIT ? 0.34 : last === SPACE ? 2 : 1;
    } else if (code === 32) {
      sort = SPACE;
    } else if (code < 128) {
      // JSON's own punctuation comes in clusters that are one token each.
      tokens += last !== MARK ? 1 : code === 34 || code === 58 || code === 44 ? 0.1 : 0.7;
    } else {
      tokens += code < 0x800 || (code >= 0xd800 && code <= 0xdfff) ? 2 : 3;
    }
    last = sort;
  }
  return Math.ceil(tokens);
}
