import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, it } from "vitest";
import { z } from "zod";
import { declareRunRecord } from "../../../src/readers/run-record/schema.ts";
import { json, read } from "../documents.ts";
import { record } from "../samples.ts";

const validate = new Ajv2020({ allowUnionTypes: true }).compile(z.toJSONSchema(declareRunRecord(), { io: "input" }));

it("validates the example in the manual", () => {
  const page = readFileSync(new URL("../../../docs/run-record.md", import.meta.url), "utf8");
  expect(validate(JSON.parse(/```json\n(.*?)```/s.exec(page)[1]))).toBe(true);
});

const FULL = record({
  id: "r1",
  tool: "script",
  ended_at: "2026-03-05T10:00:00Z",
  status: "halted",
  reason: "alarm",
  environment: "staging",
  recovery_s: 3,
  tags: ["a"],
  faults: [{ name: "cut", services: ["db"], category: "outage", outcome: "stopped" }],
  checks: [{ name: "up", passed: false, phase: "during", observed: 503, expected: 200 }],
});

/** The value with one part, at any depth, removed, replaced or given one more field. */
function* variants(value) {
  yield* [undefined, null, true, 1, -1, "1", "x", "", " ", "x".repeat(1001), [], ["x"], Array(1001).fill("x"), {}];
  if (typeof value !== "object") return;
  if (!Array.isArray(value))
    yield* [
      { ...value, x_own: 1 },
      { ...value, own: 1 },
    ];
  for (const key of Object.keys(value)) {
    // The schema cannot tell whether a text is a time.
    const parts = [...variants(value[key])].filter((part) => !key.endsWith("_at") || typeof part !== "string");
    for (const part of parts) yield Object.assign(structuredClone(value), { [key]: part });
  }
}

it("accepts the same records as the reader", () => {
  const verdicts = [...variants(FULL)].filter(Boolean).map((variant) => {
    const text = JSON.stringify(variant);
    const isRead = read(text).runs.length === 1;
    expect(validate(JSON.parse(text)), text.slice(0, 600)).toBe(isRead);
    return isRead;
  });
  expect(new Set(verdicts)).toEqual(new Set([true, false]));
});

it.each([
  [{ title: undefined }, /^title is missing\. Add it \(text\)/],
  [{ title: undefined, titel: "hunter2" }, /^the document has the unknown field "titel"\. Did you mean "title"\?$/],
  [{ title: " " }, /^title is empty\. Fill it in$/],
  [{ title: "hunter2".repeat(200) }, /^title is longer than 1000 characters\. Shorten it$/],
  [{ chaosgraph_run: 2, owner: "hunter2" }, /^chaosgraph_run must be 1/],
  [{ started_at: "hunter2" }, /^started_at must be a time such as/],
  [{ tags: Array(5000).fill("a") }, /^tags has more than 1000 entries/],
  [{ recovery_s: -1 }, /^recovery_s must be a number of seconds, 0 or more/],
  [{ faults: ["hunter2"] }, /^faults\[0\] must be an object/],
  [{ faults: [{ name: "a", outcome: "hunter2" }] }, /^faults\[0\]\.outcome must be one of succeeded, failed/],
  [{ checks: [{ name: "a", passed: "hunter2" }] }, /^checks\[0\]\.passed must be true or false/],
])("gives the place and the cure, and never the value (%#)", (given, reason) => {
  const { refused } = read(json(record(given)));
  expect(refused).toEqual([expect.stringMatching(reason)]);
  expect(refused[0]).not.toContain("hunter2");
});

it("forgives capitals and spaces in a choice", () => {
  expect(read(json(record({ status: " Halted" }))).runs[0].status).toBe("halted");
});
