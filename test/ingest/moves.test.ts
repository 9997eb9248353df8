import { expect, it } from "vitest";
import { journalOf, testStore } from "../support/test-store.ts";

const RECORD = {
  chaosgraph_run: 1,
  title: "Drill",
  started_at: "2026-01-03T00:00:00Z",
  environment: "test",
  faults: [],
};

it("warns when a correction takes runs out of an environment, and names the breaks", async () => {
  const { ingest } = testStore();
  const stop = { title: "Stop db", faults: ["sh docker stop db"] };
  const files = {
    "good.json": journalOf(stop, { id: "good", at: "2026-01-01T00:00:00Z" }),
    "bad.json": journalOf(stop, { id: "bad", at: "2026-01-02T00:00:00Z", status: "deviated" }),
    "own.json": JSON.stringify(RECORD),
  };
  const moves = async (environment) =>
    ((await ingest(files, { environment })).warnings ?? []).filter((warning) => warning.startsWith("--env"));

  expect(await moves("production")).toEqual([expect.stringContaining("moved 1 run from test to production. ")]);
  expect(await moves("production")).toEqual([]);
  expect(await moves("staging")).toEqual([
    expect.stringContaining("moved 3 runs from production to staging, with 1 break: run:bad. "),
  ]);
});
