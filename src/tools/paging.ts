import { fitToBudget } from "./budget.ts";
import type { ToolCall } from "./workspace.ts";

interface Paging {
  readonly limit: number | undefined;
  readonly offset: number;
  /** The length of the answer's longest list. */
  readonly total: number;
  /** The size of a page without a limit, if that many items fit the token budget. */
  readonly usual: number;
}

/** The part of a list that is on the page, each item as `word` gives it. */
export type Page = <Item, Worded = Item>(items: readonly Item[], word?: (item: Item) => Worded) => Worded[];

/** One page of an answer, with its `next_offset`. `answer` cuts each of its lists with `page`. */
export function paged<Result>(
  call: ToolCall,
  { limit, offset, total, usual }: Paging,
  answer: (page: Page, size: number) => Result,
): Result & { next_offset?: number } {
  if (total > 0 && offset >= total) call.notices.push({ code: "past_the_end", count: total });
  // The first size that is tried is the largest, so each list is worded once however many more it takes.
  const worded = new Map<readonly unknown[], unknown[]>();
  const pageOf =
    (size: number): Page =>
    <Item, Worded>(items: readonly Item[], word?: (item: Item) => Worded) => {
      const own = items.slice(offset, offset + size);
      if (word && !worded.has(items)) worded.set(items, own.map(word));
      return (word ? worded.get(items)?.slice(0, size) : own) as Worded[];
    };
  return fitToBudget(limit, usual, (size) => ({
    ...answer(pageOf(size), size),
    ...(offset + size < total && { next_offset: offset + size }),
  }));
}
