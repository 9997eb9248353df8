import { describe, expect, it } from "vitest";
import { matchesDefinition } from "../../src/mapping/pairing.ts";
import { action, result, shell } from "../readers/documents.ts";
import { definitionOf, map, runOf } from "./mapped.ts";

describe("pairing", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => action(name, shell(`docker stop ${name}`)));

  it.each([
    ["completed", "ab", [a, b], true],
    ["completed", "ba", [{ ...a, background: true }, b], true],
    ["completed", "a", [a, b], false],
    ["completed", "ac", [a, b], false],
    ["completed", "aa", [a], false],
    ["aborted", "", [a, b], true],
    ["halted", "a", [a, b], true],
    ["halted", "b", [a, b], false],
    ["halted", "ac", [a, b, { ...c, background: true }], true],
  ])("a run %s after the steps %j, case %#", (status, names, method, expected) => {
    expect(
      matchesDefinition(
        runOf({ status, method_results: [...names].map((name) => result(name)) }),
        definitionOf({ method }),
      ),
    ).toBe(expected);
  });

  it("needs the same title, after substitution", () => {
    const configuration = { name: { type: "inline", value: "Cart" } };
    expect(matchesDefinition(runOf({}), definitionOf({ title: "Other" }))).toBe(false);
    expect(matchesDefinition(runOf({}), definitionOf({ title: "${config.name} survives", configuration }))).toBe(true);
  });

  it("adds the steps that never ran, as meant but not applied", () => {
    const { outline } = map({ status: "halted", method_results: [result("a")] }, { method: [a, b] });
    expect(outline.injections).toMatchObject([
      { fault: "fault:a", attrs: { process: "sh" }, applied: true },
      { fault: "fault:b", applied: false, hits: [{ service: "svc:b" }] },
    ]);
  });
});
