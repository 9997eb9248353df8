import fc from "fast-check";
import { expect, it } from "vitest";
import { runKey } from "../../src/model/run-key.ts";
import { RunIndex } from "../../src/view/run-index.ts";

it("finds each run that was added, and no other, as it grows", () => {
  const ids = fc.uniqueArray(fc.string({ minLength: 1, maxLength: 5 }), { minLength: 1_500, maxLength: 2_500 });
  fc.assert(
    fc.property(ids, (all) => {
      const index = new RunIndex();
      const added = all.slice(100);
      for (let at = 0; at < added.length; at += 300) {
        index.add(
          `outline-${at}`,
          added.slice(at, at + 300).map((id) => runKey(7n, id)),
        );
      }
      expect(all.slice(0, 100).filter((id) => index.find(id))).toEqual([]);
      expect(added.map((id) => index.find(id))).toEqual(
        added.map((id, at) => ({ digest: `outline-${at - (at % 300)}`, key: runKey(7n, id) })),
      );
    }),
    { seed: 3, numRuns: 5 },
  );
});
