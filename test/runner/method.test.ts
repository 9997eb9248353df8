import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { action, drill, freePort, health, isAlive, net, pidIn, probe, shell, stage } from "./support.ts";

const names = (results) => results.map(({ name }) => name);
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
