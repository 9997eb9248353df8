import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { outcome, read, record } from "../samples.ts";

it("takes a record's title however an editor composed it", () => {
  expect(read(record({ title: "Cafe\u0301\u00a0drill" }))).toEqual(read(record({ title: "Caf\u00e9 drill" })));
});

describe("the Run record", () => {
  it("reads the example in its manual", () => {
    const page = readFileSync(new URL("../../../docs/run-record.md", import.meta.url), "utf8");
    expect(outcome(/```json\n(.*?)```/s.exec(page)?.[1])).toBe("completed passed stop the primary→db");
  });

  it.each([
    [{ checks: undefined }, "completed inconclusive"],
    [{ status: "completed", checks: [{ name: "up", passed: false }] }, "deviated broke"],
    [{ status: "interrupted", x_ticket: 7 }, "interrupted inconclusive"],
    [{ faults: [{ name: "cut", services: ["svc:a", "shop/b", "postgres://u:pw@db:5432/x"] }] }, "cut→a,b,db"],
    [{ status: "deviated", checks: [{ name: "up", passed: false, phase: "before" }] }, "deviated inconclusive"],
    [{ status: "halted", checks: [{ name: "up", passed: false, phase: "before" }] }, "halted inconclusive"],
    [{ faults: [{ name: "slow", size: { latency_ms: 0 } }] }, "completed inconclusive"],
    [{ faults: [{ name: "wait for the lease to lapse", services: ["db"] }] }, "completed passed"],
    [{ cheks: [] }, 'unknown field "cheks". Did you mean "checks"?'],
    [
      { faults: [{ name: "cut", service: "db" }] },
      'faults[0] has the unknown field "service". Did you mean "services"?',
    ],
    [{ chaosgraph_run: 2 }, "needs a newer ChaosGraph"],
    [{ chaosgraph_run: undefined }, 'Add "chaosgraph_run": 1'],
    [{ ended_at: "2020-01-01" }, "ended_at is before started_at"],
  ])("reads %j", (given, expected) => expect(outcome(record(given))).toContain(expected));

  it.each([0, 1, 2])("keeps the other lines when line %i of JSON Lines is cut short", (cut) => {
    const lines = ["a", "b", "c"].map((id) => JSON.stringify(record({ id })));
    const reading = read(`${lines.with(cut, lines[cut].slice(0, 50)).join("\n")}\n\n`);
    expect(reading.runs).toHaveLength(2);
    expect(reading.refused).toEqual([expect.stringContaining(`line ${cut + 1}: `)]);
  });

  it("is redacted", () => {
    const reading = read(
      record({ checks: [{ name: "up", passed: false, observed: "postgres://u:hunter22@db is down" }] }),
    );
    expect(reading.runs[0].checks[0].observed).toMatch(/db is down/);
    expect(JSON.stringify(reading)).not.toContain("hunter22");
  });
});
