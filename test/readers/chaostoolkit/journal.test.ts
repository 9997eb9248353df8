import { describe, expect, it } from "vitest";
import { json, read, steadyState, toolkitJournal } from "../documents.ts";

describe("a Chaos Toolkit run's id", () => {
  const idOf = (text) => read(text).runs[0].id;

  it("is the same however the file is formatted", () => {
    const reordered = Object.entries(toolkitJournal({ start: "2026-07-04T11:30:00.000123+02:00" })).reverse();
    expect(idOf(JSON.stringify(Object.fromEntries(reordered)))).toBe(idOf(json(toolkitJournal())));
  });

  it("differs a microsecond later", () => {
    expect(idOf(json(toolkitJournal({ start: "2026-07-04T09:30:00.000124" })))).not.toBe(idOf(json(toolkitJournal())));
  });
});

it("keeps one check for a probe that was repeated, and cuts its output short", () => {
  const during = [true, false, true, false].map((met) => steadyState(met, { output: "x".repeat(5000) }));
  const [run] = read(json(toolkitJournal({ steady_states: { during } }))).runs;
  expect(run.checks).toEqual([
    {
      name: "health",
      phase: "during",
      passed: false,
      expected: "200",
      steps_begun: 1,
      concurrent: true,
      provider: { type: "http", method: "GET", url: "http://cart/" },
      observed: `${"x".repeat(199)}…`,
    },
  ]);
});
