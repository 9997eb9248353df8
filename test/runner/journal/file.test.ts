import { readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it } from "vitest";
import { scratch } from "../../support/scratch.ts";
import { action, drill, setEnv, stage } from "../support.ts";

describe("the journal", () => {
  it("is never overwritten unasked, and never takes the experiment's place", async () => {
    const { run, folder, has } = stage(drill({ method: [action("poke", "touch ran")] }), { "old.toon": "old" });
    await expect(run({ journal_path: "old.toon" })).rejects.toThrow("exists");
    await expect(run({ journal_path: "drill.json", force: true })).rejects.toThrow("it is the experiment");
    await expect(run({ journal_path: "old.toon/below.toon" })).rejects.toThrow("Cannot write the journal");
    expect([readFileSync(join(folder, "old.toon"), "utf8"), has("ran")]).toEqual(["old", false]);
    await run({ journal_path: "old.toon", force: true });
    expect(readFileSync(join(folder, "old.toon"), "utf8")).toContain("status: completed");
  });

  it("is not there half-made during the run, to fail an ingest of its folder", async () => {
    const { run } = stage(drill({ method: [action("look", "ls -A journals")] }));
    expect((await run({ no_ingest: true })).journal.method_results).toEqual([
      expect.not.objectContaining({ output: expect.anything() }),
    ]);
  });

  it("is kept in the temporary folder when its place has gone", async () => {
    const { run } = stage(drill({ method: [action("spoil", "rm -r journals; touch journals")] }));
    setEnv({ TMPDIR: scratch() });
    const { message } = await run({ no_ingest: true }).catch((error) => error);
    expect(readFileSync(/It is in (.*); move/.exec(message)[1], "utf8")).toContain("status: completed");
  });

  it("is abridged for an agent when it is long, failures kept", async () => {
    const method = Array.from({ length: 30 }, (_, n) => action(`step-${n}`, `seq 2000; test ${n} -lt 29`));
    const { text, ...result } = await stage(drill({ method })).run();
    expect(Math.max(countTokens(text), countTokens(JSON.stringify(result)))).toBeLessThanOrEqual(2000);
    expect(text).toMatch(/FAILED step-29.*abridged/s);
    expect(readFileSync(result.journal_path, "utf8").match(/\\n2000"/g)).toHaveLength(30);
  });
});
