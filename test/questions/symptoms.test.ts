import { join } from "node:path";
import { expect, it } from "vitest";
import { describeEngines } from "../support/postgres.ts";
import { scratch } from "../support/scratch.ts";
import { opened } from "../support/team.ts";
import { testStore } from "../support/test-store.ts";
import { tumultStore } from "../support/tumult-store.ts";

const record = (id: string, title: string, day: number, observed: string, passed = false, environment = "prod") =>
  JSON.stringify({
    chaosgraph_run: 1,
    id,
    title,
    environment,
    started_at: `2026-03-0${day}T09:00:00Z`,
    faults: [{ name: "kill", services: ["db"] }],
    checks: [{ name: "answers", services: ["api"], phase: "during", passed, observed }],
  });

const RUNS = [
  record("first", "Timeouts", 1, "504 Gateway Timeout"),
  record("second", "Timeouts", 2, `${"so it went on, ".repeat(9)}then 504 gateway timeout again`),
  record("refused", "Timeouts", 3, "connection refused after 15040 ms (try 2)"),
  record("staged", "Staged", 4, "HTTP 504", false, "staging"),
  record("held", "Expects it", 5, "504", true),
  record("run-504", "Named 504", 6, "100% wrong"),
];

describeEngines("a symptom", (newStore) => {
  it("is found only in what failed checks in scope saw", async () => {
    const { ingest, ask, store } = testStore(await newStore());
    await ingest({ "runs.jsonl": RUNS.join("\n") });
    const found = async (symptom: string, more = {}) =>
      (await ask("history", { symptom, ...more })).experiments
        .map(({ symptom }) => `${symptom.run} ${symptom.runs}`)
        .sort();

    expect(await found("504")).toEqual(["run:second 2", "run:staged 1"]);
    expect(await found("GATEWAY")).toEqual(["run:second 2"]);
    expect(await found("504", { environment: "staging" })).toEqual(["run:staged 1"]);
    expect(await found("504", { as_of: "2026-03-01" })).toEqual(["run:first 1"]);
    expect(await found("ms (try 2")).toEqual(["run:refused 1"]);
    expect(await found("%")).toEqual(["run:run-504 1"]);
    expect((await ask("history", { symptom: "again" })).experiments[0].symptom.observed).toMatch(/^….*timeout again$/);
    expect(await ask("history", { symptom: "answers" })).toMatchObject({
      count: 0,
      notice: expect.stringContaining("No failed check"),
    });

    await ask("note", { node_id: "run:second", text: "A deploy was under way", void: true });
    expect(await found("gateway")).toEqual(["run:first 1"]);

    // As an earlier release left its runs.
    await opened(store).write((session) =>
      session.run("UPDATE chaosgraph_runs SET mapping_version = 2, symptoms = NULL"),
    );
    expect(await found("504")).toEqual(["run:first 1", "run:staged 1"]);
  });
});

it("is found in a store that Tumult wrote", async () => {
  const path = join(scratch(), "tumult.duckdb");
  await tumultStore(path, "v3");
  const { experiments } = await testStore(path).ask("history", { symptom: "DOWN" });
  expect(experiments).toMatchObject([{ id: "exp:Slow database", symptom: { observed: "down", runs: 2 } }]);
});
