import fc from "fast-check";
import { expect, it } from "vitest";
import { fitsBudget } from "../../src/tools/budget.ts";
import { paged } from "../../src/tools/paging.ts";

const USUAL = 12;

it("fits a page to the budget from whichever size it tries first, and words each item once", () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1, maxLength: 20, size: "max" });
  const cut = new Set();
  const property = fc.property(lengths, fc.integer({ min: 1, max: USUAL }), (words, first) => {
    const texts = words.map((count) => "word ".repeat(count));
    const indexes = [...texts.keys()];
    const worded = [];
    const word = (index: number) => {
      worded.push(index);
      return texts[index];
    };
    const paging = { limit: undefined, offset: 0, total: texts.length, usual: USUAL, first };
    const result = paged({ notices: [] }, paging, (page) => ({ items: page(indexes, word) }));

    const { length } = result.items;
    const usual = { items: texts.slice(0, USUAL), ...(texts.length > USUAL && { next_offset: USUAL }) };
    expect(fitsBudget(result)).toBe(true);
    expect(result).toEqual({ items: texts.slice(0, length), next_offset: length < texts.length ? length : undefined });
    if (fitsBudget(usual)) expect(result).toEqual(usual);
    expect(worded).toEqual(indexes.slice(0, worded.length));
    cut.add(length < usual.items.length);
  });
  fc.assert(property, { seed: 27, numRuns: 200 });
  expect(cut.size).toBe(2);
});
