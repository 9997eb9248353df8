import { describe, expect, it } from "vitest";
import { ChaosGraphError } from "../../../src/base/errors.ts";
import { decodeJournal, encodeJournal } from "../../../src/readers/tumult/journal.ts";
import { at, hypothesis, journal, json, START, toolkitJournal, toon } from "../documents.ts";

describe("a whole journal", () => {
  it("is written in Tumult's forms", () => {
    const text = encodeJournal(journal());
    expect(text).toContain(`\nstarted_at_ns: ${START}\n`);
    expect(text).toContain(`hit,action,succeeded,${at(10)},5`);
    expect(text).toMatch(/\nrollback_results\[0\]:$/);
  });

  it("is redacted", () => {
    const bytes = Buffer.from(toon(journal({ steady_state_after: hypothesis(true, "at redis://u:hunter2@cache") })));
    expect(decodeJournal(bytes).steady_state_after.probe_results[0].output).toBe("at redis://cache");
  });

  it.each([json(toolkitJournal()), toon(journal({ status: "?" })), ""])("must be a valid one of Tumult's", (text) => {
    expect(() => decodeJournal(Buffer.from(text))).toThrow(ChaosGraphError);
  });
});
