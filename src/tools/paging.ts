import { fitToBudget } from "./budget.ts";
import type { ToolCall } from "./workspace.ts";

interface Paging {
  readonly limit: number | undefined;
  readonly offset: number;
  /** The length of the answer's longest list. */
  readonly total: number;
  /** The size of a page without a limit, if that many items fit the token budget. */
  readonly usual: number;
  /** The size to try first, for items so long that a usual page of them seldom fits. */
  readonly first?: number;
}

/** The part of a list that is on the page, each item as `word` gives it. */
export type Page = <Item, Worded = Item>(items: readonly Item[], word?: (item: Item) => Worded) => Worded[];

/** One page of an answer, with its `next_offset`. `answer` cuts each of its lists with `page`. */
export function paged<Result>(
  call: ToolCall,
  { limit, offset, total, usual, first }: Paging,
  answer: (page: Page, size: number) => Result,
): Result & { next_offset?: number } {
  if (total > 0 && offset >= total) call.notices.push({ code: "past_the_end", count: total });
  // Fitting the budget may take several tries, which share the items that are worded.
  const worded = new Map<readonly unknown[], unknown[]>();
  const pageOf =
    (size: number): Page =>
    <Item, Worded>(items: readonly Item[], word?: (item: Item) => Worded) => {
      const own = items.slice(offset, offset + size);
      if (!word) return own as unknown as Worded[];
      const known = (worded.get(items) ?? []) as Worded[];
      worded.set(items, known.concat(own.slice(known.length).map(word)));
      return worded.get(items)?.slice(0, size) as Worded[];
    };
  const whole = (size: number): Result & { next_offset?: number } => ({
    ...answer(pageOf(size), size),
    ...(offset + size < total && { next_offset: offset + size }),
  });
  return fitToBudget(limit, usual, whole, first);
}
