import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { action, drill, stage } from "./support.ts";

it("writes Tumult's forms: bare nanoseconds, its empty list, its order of keys", async () => {
  const { journal_path } = await stage(drill({ method: [action("poke", "printf '\\033[1ma\\001\\nb: []'")] })).run();
  const text = readFileSync(journal_path, "utf8");
  expect(text).toMatch(/^started_at_ns: \d{19}$/m);
  expect(text).toContain("rollback_results[0]:\n");
  expect(text).toContain('"a\ufffd\\nb: []"');
  expect(text.match(/^\w+/gm).join(" ")).toBe(
    "experiment_title experiment_id status started_at_ns ended_at_ns duration_ms steady_state_before " +
      "steady_state_after method_results rollback_results rollback_failures estimate baseline_result during_result " +
      "post_result load_result analysis regulatory target",
  );
});
