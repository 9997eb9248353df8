import { expect, it } from "vitest";
import { journal, read, toon } from "../documents.ts";

it.each([
  [{ full_recovery: true, recovery_time_s: 0, mttr_s: 3.5 }, 3.5, true],
  [{ full_recovery: false, recovery_time_s: 30 }, undefined, false],
])("reads the recovery %o", (post_result, seconds, recovered) => {
  const [run] = read(toon(journal({ post_result, analysis: { resilience_score: 1 } }))).runs;
  expect([run.recovery_s, run.recovered, run.resilience_score]).toEqual([seconds, recovered, 1]);
});
