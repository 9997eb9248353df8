import { expect, it } from "vitest";
import { toleranceCheck } from "../../src/runner/tolerance.ts";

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
  expect([good, bad].map(toleranceCheck(tolerance))).toEqual([true, false]);
});

it("gives up on a pattern that would backtrack for ever", () => {
  expect(() => toleranceCheck({ type: "regex", pattern: "^(a+)+$" })(`${"a".repeat(60)}!`)).toThrow("Simplify");
});
