import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { withNumericTimes } from "../../src/present/journal.ts";
import { decodeJournal } from "../../src/readers/tumult/journal.ts";
import { judgeOf } from "../../src/runner/tolerance.ts";
import { explain } from "../../src/tools/catalog/explain.ts";
import { action, drill, freePort, health, isAlive, net, pidIn, probe, shell, stage } from "./support.ts";

const names = (results) => results.map(({ name }) => name);
const breakIt = action("break", "touch down");

describe("status", () => {
  it.each([
    ["completed", "passed", {}, {}, false],
    ["deviated", "broke", { method: [breakIt] }, {}, true],
    ["deviated", "broke", { method: [action("poke", "true"), probe("look", "echo down")] }, {}, true],
    ["failed", "inconclusive", { method: [action("poke", "exit 3")] }, {}, true],
    ["aborted", "inconclusive", {}, { down: "" }, true],
    [
      "halted",
      "broke",
      { guards: [{ name: "up", probe: health }], method: [action("hold", "touch down; exec sleep 60")] },
      {},
      true,
    ],
  ])("%s, which the graph calls %s", async (status, verdict, changes, files, rolledBack) => {
    const { run, ask, has } = stage(drill(changes), files);
    const { journal, journal_path, ingestion } = await run();
    expect({ status: journal.status, ingestion, rolledBack: has("mended") }).toEqual({
      status,
      ingestion: "ingested",
      rolledBack,
    });
    expect(withNumericTimes(decodeJournal(readFileSync(journal_path)))).toEqual(journal);
    expect((await ask(explain, { node_id: "exp:Drill" })).result).toMatchObject({ status, verdict });
  });

  it("interrupted before the method, which leaves nothing to roll back and no missed hypothesis", async () => {
    const slow = probe("slow", "echo $$ > pid; exec sleep 60");
    const { run, folder, has } = stage(drill({ steady_state_hypothesis: { title: "Slow", probes: [slow] } }));
    const stop = new AbortController();
    const running = run({}, { signal: stop.signal });
    await pidIn(folder, "pid");
    stop.abort();
    expect((await running).journal).toMatchObject({
      status: "interrupted",
      steady_state_before: null,
      method_results: [],
    });
    expect(has("mended")).toBe(false);
  });
});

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

describe("the method", () => {
  it("goes on after a step fails, and says why each failed", async () => {
    const method = [
      action("exits", "echo out; echo err >&2; exit 3"),
      action("absent", { type: "process", path: "./no-such-program" }),
      action("warns", "echo careful >&2", { tolerance: { type: "exact", value: "ignored on an action" } }),
      probe("silent", "true"),
    ];
    expect((await stage(drill({ method })).run()).journal.method_results).toMatchObject([
      { status: "failed", output: "out", error: "exit code 3: err" },
      { status: "failed", error: "cannot start ./no-such-program: no such program" },
      { status: "succeeded", error: "careful" },
      { status: "failed", error: expect.stringContaining("no output") },
    ]);
  });

  it("starts no proxy that would call itself", async () => {
    const port = await freePort();
    const loop = net("inject_latency", { listen: `127.0.0.1:${port}`, upstream: `localhost:${port}` });
    const { journal } = await stage(drill({ method: [action("slow", loop)] })).run({ no_ingest: true });
    expect(journal).toMatchObject({
      status: "failed",
      method_results: [{ error: expect.stringContaining("same address") }],
    });
  });

  it("starts background steps at once, wherever they are listed, and lists them last", async () => {
    const wait = (file) => shell(`until test -e ${file}; do sleep 0.01; done; touch seen`, { timeout_s: 30 });
    const method = [
      action("late", wait("seen"), { background: true }),
      action("front", wait("early")),
      action("early", "touch early", { background: true }),
    ];
    const { journal } = await stage(drill({ method })).run();
    expect(journal).toMatchObject({ status: "completed", blast_radius: { peak_concurrent_faults: 2 } });
    expect(names(journal.method_results)).toEqual(["front", "late", "early"]);
  });

  it("keeps to max_concurrent_faults", async () => {
    const method = ["a", "b", "c"].map((name) =>
      action(name, "mkdir lock && sleep 0.05 && rmdir lock", { background: true }),
    );
    const { journal } = await stage(drill({ method, max_concurrent_faults: 1 })).run();
    expect(journal).toMatchObject({ status: "completed", blast_radius: { peak_concurrent_faults: 1 } });
  });

  it("pauses before and after a step", async () => {
    const method = [action("a", "true", { pause_after_s: 0.2 }), action("b", "true", { pause_before_s: 0.2 })];
    const [a, b] = (await stage(drill({ method })).run()).journal.method_results;
    expect((b.started_at_ns - a.started_at_ns) / 1e6).toBeGreaterThan(395);
  });

  it("ends the whole group of a step that times out, even one that ignores SIGTERM", async () => {
    const stubborn = shell("trap '' TERM; sleep 60 & echo $! > pid; wait", { timeout_s: 0.5 });
    const { run, folder, has } = stage(drill({ method: [action("hang", stubborn)] }));
    const { journal } = await run();
    expect(journal).toMatchObject({ status: "failed", method_results: [{ error: "timed out after 0.5 s" }] });
    const pid = await pidIn(folder, "pid");
    await expect.poll(() => isAlive(pid)).toBe(false);
    expect(has("mended")).toBe(true);
  });

  it("measures the time from the first miss to recovery", async () => {
    const method = [action("blip", "touch down; (sleep 1; rm down) >/dev/null 2>&1 &")];
    const { journal } = await stage(drill({ method, recovery: { window_s: 30, interval_s: 0.05 } })).run();
    expect(journal).toMatchObject({ status: "completed", post_result: { full_recovery: true, impact_observed: true } });
    expect(journal.post_result.mttr_s).toBeGreaterThan(0.05);
  });

  it("samples the hypothesis while it runs", async () => {
    const method = [action("dip", "touch down; until test $(wc -l < reads) -ge 4; do sleep 0.02; done; rm down")];
    const counted = probe("healthy", "test -e down && echo down || echo up; echo >> reads");
    const { journal } = await stage(
      drill({ method, steady_state_hypothesis: { title: "Up", probes: [counted] } }),
    ).run();
    expect(journal.during_result.probes[0].breach_count).toBeGreaterThan(0);
    expect(journal.post_result).toMatchObject({ recovery_time_s: 0, mttr_s: expect.any(Number) });
  });
});

describe("a guard", () => {
  it("halts only after min_breaches in a row, and skips the steps to come", async () => {
    const reading = probe("flaps", "echo >> reads; test $(wc -l < reads) -eq 2 && echo up || echo down");
    const method = [action("poke", "true", { pause_after_s: 60 }), action("never", "true")];
    const { run, folder } = stage(drill({ guards: [{ name: "up", probe: reading, min_breaches: 2 }], method }));
    const { journal } = await run();
    expect(journal.halt).toMatchObject({
      guard_name: "up",
      observed: "down",
      safe_condition: 'exact "up"',
      breach_count: 2,
    });
    expect(readFileSync(join(folder, "reads"), "utf8")).toHaveLength(4);
    expect(names(journal.method_results)).toEqual(["poke"]);
  });

  it.each([
    ["halted", "sleep 0.3; touch down", 1],
    ["halted", "sleep 0.3; touch down", 2],
    ["completed", "true", 1],
  ])("has the last word when there is no hypothesis: %s after %j", async (status, script, min_breaches) => {
    const guards = [{ name: "up", probe: health, min_breaches }];
    const { run } = stage(drill({ steady_state_hypothesis: null, guards, method: [action("poke", script)] }));
    expect((await run({ no_ingest: true })).journal.status).toBe(status);
  });

  it("is heard even when the method is over first, and is breached by an error", async () => {
    const { journal } = await stage(
      drill({ guards: [{ name: "up", probe: probe("broken", "sleep 0.3; exit 1") }] }),
    ).run();
    expect(journal).toMatchObject({ status: "halted", halt: { observed: "exit code 1" } });
  });
});

describe("rollbacks", () => {
  it.each([
    ["always", {}, true],
    ["never", { method: [breakIt] }, false],
    ["deviated", { method: [breakIt] }, true],
  ])("follow the strategy %s", async (rollback_strategy, changes, rolledBack) => {
    const { run, has } = stage(drill(changes));
    await run({ rollback_strategy, no_ingest: true });
    expect([has("mended"), has("graph.duckdb")]).toEqual([rolledBack, false]);
  });

  it("finish when the interrupt comes during them, and what the method left running is ended", async () => {
    const method = [action("spawn", "sleep 60 & echo $! > daemon; false")];
    const rollbacks = [action("mend", "echo $$ > pid; sleep 0.5; touch mended")];
    const { run, folder, has } = stage(drill({ method, rollbacks }));
    const stop = new AbortController();
    const running = run({ no_ingest: true }, { signal: stop.signal });
    await pidIn(folder, "pid");
    stop.abort();
    expect((await running).journal.status).toBe("failed");
    expect([has("mended"), isAlive(await pidIn(folder, "daemon"))]).toEqual([true, false]);
  });

  it("all run though one fails, which changes no status", async () => {
    const { run, has } = stage(drill({ rollbacks: [action("bad", "false"), action("good", "touch mended")] }));
    expect((await run({ rollback_strategy: "always" })).journal).toMatchObject({
      status: "completed",
      rollback_failures: 1,
    });
    expect(has("mended")).toBe(true);
  });
});

it.each([
  [{ type: "exact", value: 200 }, "200", '"200"'],
  [{ type: "exact", value: "OK" }, "OK", "OK!"],
  [{ type: "exact", value: { a: 1, b: [true] } }, '{"b": [true], "a": 1}', '{"a": 1}'],
  [{ type: "range", from: 0, to: 0.5 }, "0.5", "0.51"],
  [{ type: "range", from: 0, to: 9 }, "0", '"1"'],
  [{ type: "number" }, "-1e3", "1 2"],
  [{ type: "regex", pattern: '"ok":true' }, '{ "ok": true }', '{ "ok": false }'],
  [{ type: "regex", pattern: "(?i)\\A(?P<word>pong)[[:digit:]]\\z" }, "PONG1", "PONG1 x"],
])("the tolerance %j takes %s and not %s", (tolerance, good, bad) => {
  expect([good, bad].map(judgeOf(tolerance))).toEqual([true, false]);
});

it("gives up on a pattern that would backtrack for ever", () => {
  expect(() => judgeOf({ type: "regex", pattern: "^(a+)+$" })(`${"a".repeat(60)}!`)).toThrow("Simplify");
});
