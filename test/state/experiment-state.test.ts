import { describe, expect, it, vi } from "vitest";
import { emptyStore, ids, run, slow, topology } from "../questions/support.ts";
import { chaosgraph } from "../support/command.ts";

const mapped = slow("db", { articles: ["Art. 25"] });

/** What every question makes of `Slow db`: its own state, its service's, and its control's. */
async function statesIn({ ask }, scope = {}) {
  const [{ experiments }, { services }, { cells }] = await Promise.all([
    ask("history", scope),
    ask("blast-radius", { node_id: "db", ...scope }),
    ask("topology lineage", { service: "db", control: "Art.25", ...scope }),
  ]);
  return `${experiments[0]?.state} ${services[0].state} ${cells[0].status}${cells[0].stale ? " stale" : ""}`;
}

describe("state", () => {
  it("follows the last conclusive run, day by day", async () => {
    const site = emptyStore();
    const story = [
      ["aborted", "unproven untested untested"],
      ["failed", "unproven untested untested"],
      ["unchecked", "unproven unchecked untested"],
      ["halted", "failing broke broken"],
      ["completed", "passing passed evidenced"],
      ["aborted", "passing passed evidenced"],
      ["interrupted", "passing passed evidenced"],
      ["deviated", "regressed broke broken"],
      ["unchecked", "regressed broke broken"],
    ] as const;
    await site.add(
      mapped,
      story.map(([status], at) => run(`r${at}`, `06-1${at}`, status)),
    );
    for (const [at, [, states]] of story.entries()) {
      expect(await statesIn(site, { as_of: `2026-06-1${at}` }), `day ${at}`).toBe(states);
    }
    expect(await statesIn(site, { as_of: "2026-06-14T08:59:59Z" })).toBe("failing broke broken");
    expect(await statesIn(site, { as_of: "2026-06-14T09:00:00Z" })).toBe("passing passed evidenced");
    expect(await site.ask("history", { as_of: "2026-06-09" })).toMatchObject({
      experiments: [],
      notice: "No run had started by 2026-06-09T23:59:59Z.",
    });
    expect((await site.ask("history", { experiment: "Slow db", as_of: "2026-06-11" })).experiments).toMatchObject([
      { runs: 2, recent: [{ run: "run:r1", verdict: "inconclusive" }, { run: "run:r0" }] },
    ]);
    await expect(site.ask("history", { as_of: "03/04/2026" })).rejects.toThrow("is not a date");
  });

  it("leaves a break in production standing after a pass in staging", async () => {
    const site = emptyStore();
    await site.add(mapped, [run("a", "06-01", "deviated", "production"), run("b", "06-02", "completed", "staging")]);
    expect(await statesIn(site)).toBe("failing broke broken");
    expect(await statesIn(site, { environment: "staging" })).toBe("passing passed evidenced");
    await expect(site.ask("check", { environment: "prod" })).rejects.toThrow('Did you mean "production"?');

    await site.add(mapped, [run("c", "01-03", "completed", "canary"), run("d", "06-03", "completed", "production")]);
    expect(await statesIn(site)).toBe("stale stale evidenced stale");
  });

  it("goes stale with the clock, though the store stays the same", async () => {
    const site = emptyStore();
    await site.add(mapped, [run("a", "06-01")]);
    expect(await statesIn(site, { max_age_days: 7 })).toBe("stale stale evidenced stale");
    vi.setSystemTime("2026-08-30T08:00:00Z");
    expect(await statesIn(site)).toBe("passing passed evidenced");
    vi.setSystemTime("2026-08-30T10:00:00Z");
    expect(await statesIn(site)).toBe("stale stale evidenced stale");
    expect((await site.ask("history")).experiments[0].since).toBe("2026-08-30T09:00:00Z");
    expect(await statesIn(site, { as_of: "2026-07-01" })).toBe("passing passed evidenced");
  });

  it("calls flaky three flips in one environment's last ten conclusive runs", async () => {
    const site = emptyStore();
    const statuses = { p: "completed", b: "deviated", a: "aborted" };
    const add = (name, story, environment = (_: number) => undefined) =>
      site.add(
        slow(name),
        [...story].map((letter, at) => run(`${name}${at}`, `06-${10 + at}`, statuses[letter], environment(at))),
      );
    await add("thrice", "pbaaaaaaaaaapb");
    await add("twice", "pbap");
    await add("once-upon-a-time", "pbpbpppppppp");
    await add("two-places", "pbpbpb", (at) => (at % 2 ? "production" : "staging"));
    expect(ids((await site.ask("history", { state: "flaky" })).experiments)).toEqual(["exp:Slow thrice"]);
    expect((await site.ask("history", { state: "failing,regressed" })).count).toBe(2);
    await expect(site.ask("history", { state: "regresed" })).rejects.toThrow('Did you mean "regressed"?');
  });

  it("judges a service by the runs on it, when one experiment is aimed at several in turn", async () => {
    const site = emptyStore();
    await site.add(slow("localhost"), [run("a", "06-01", "deviated")], { service: "db" });
    await site.add(slow("localhost"), [run("b", "06-02")], { service: "api" });
    expect((await site.ask("check")).services).toMatchObject([{ id: "svc:db", state: "broke", run: "run:a" }]);
    expect((await site.ask("history", { service: "db" })).experiments).toMatchObject([{ state: "failing", runs: 1 }]);
  });

  it("leaves a retired experiment out, but still tells its past", async () => {
    const site = emptyStore();
    await site.add(mapped, [run("a", "06-01", "deviated")]);
    await site.declare(`${topology({ db: [] })}\n[[experiment]]\ntitle = "Slow db"\nretired = true`);
    expect(await statesIn(site)).toBe("undefined untested untested");
    expect(await site.ask("history", { experiment: "Slow db" })).toMatchObject({
      experiments: [{ state: "failing" }],
      notice: expect.stringContaining("retired"),
    });
  });
});

it("takes frameworks and controls as people spell them, and offers the nearest to a slip", async () => {
  const { add, ask } = emptyStore();
  await add(mapped, [run("a", "06-01")]);
  await add({ title: "Nameless", faults: ["sh stress-ng --cpu 1"], articles: ["Art. 11"] }, [run("b", "06-01")]);
  const articles = async (args) => (await ask("topology lineage", args)).cells.map(({ article_id }) => article_id);
  expect(await articles({ framework: "SOC 2", control: "cc7.5" })).toEqual(["compliance:SOC2/CC7.5"]);
  expect(await articles({ framework: "ISO27001" })).toHaveLength(2);
  expect(await articles({ control: "compliance:DORA/Art.25" })).toEqual(["compliance:DORA/Art.25"]);
  await expect(articles({ framework: "dorra" })).rejects.toThrow('Did you mean "DORA"?');
  await expect(articles({ framework: "dora", control: "Art.27" })).rejects.toThrow("Art.24, Art.25");
  expect((await ask("topology lineage")).notice).toContain("exp:Nameless");
  expect(ids((await ask("coverage-gaps", { framework: "dora" })).unevidenced_articles)).toEqual([
    "compliance:DORA/Art.24",
    "compliance:DORA/Art.26",
  ]);
});

it("gates a release on the services in scope, and never on none", async () => {
  const site = emptyStore();
  const check = (...args) =>
    chaosgraph(site.folder, ["check", "--store", site.store, "--as-of", "2026-07-01", ...args]);
  await site.add({ title: "Nameless", faults: ["sh stress-ng --cpu 1"] }, [run("n", "06-01")]);
  expect(await check()).toMatchObject({ code: 1, stderr: expect.stringContaining("no service to check") });

  await site.add(slow("db"), [run("a", "06-01")]);
  await site.declare(topology({ api: ["db"], db: [] }));
  const [passed, failed] = await Promise.all([check("--service", "db"), check("--service", "db", "--service", "api")]);
  expect(passed).toMatchObject({ code: 0, stdout: "check passed: 1 passed\n" });
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining("svc:api untested: no current experiment") });
  expect((await site.ask("check", { service: ["db"], max_age_days: 7 })).passed).toBe(false);
});

it("says that a break stands on one service when the experiment has since passed on another", async () => {
  const site = emptyStore();
  await site.add(mapped, [run("on-x", "06-10", "deviated")], { service: "x" });
  await site.add(mapped, [run("on-y", "06-11", "completed")], { service: "y" });
  expect(await site.ask("history")).toMatchObject({
    experiments: [{ state: "passing" }],
    notice: expect.stringContaining("its break on svc:x stands"),
  });
  expect(await site.ask("history", { service: "x" })).toMatchObject({ experiments: [{ state: "failing" }] });
});

it("does not let a pass that never reached a service mend its history", async () => {
  const site = emptyStore();
  const record = (day: string, outcome: string, passed: boolean) =>
    JSON.stringify({
      chaosgraph_run: 1,
      title: "Both",
      started_at: `2026-06-${day}`,
      faults: [
        { name: "stop api", services: ["api"], outcome },
        { name: "stop db", services: ["db"] },
      ],
      checks: [{ name: "up", passed }],
    });
  await site.ingest({ "1.json": record("10", "succeeded", false), "2.json": record("11", "not_run", true) });
  expect((await site.ask("history", { service: "api" })).experiments).toMatchObject([{ state: "failing" }]);
});
