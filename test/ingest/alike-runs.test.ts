import { expect, it } from "vitest";
import { mapLikeEarlierRuns } from "../../src/ingest/alike-runs.ts";
import { readDocument } from "../../src/readers/registry.ts";
import { mapRecord } from "../../src/store/tables/mapped-runs.ts";
import { drillDefinition, drillJournal } from "../support/drill.ts";

const read = (text: string) => readDocument(Buffer.from(text));

it("gives each run what mapping it alone would, whatever alike runs came before", () => {
  const definitionsAt = (upstream: string) =>
    new Map([["same", { definition: read(drillDefinition.replace("app:8080", upstream)).definitions[0] }]]);
  const recordOf = (n: number, status, own = {}, more = {}) => ({
    run: { ...read(drillJournal(n, status)).runs[0], ...own },
    pairing: { digest: "same" },
    ...more,
  });
  for (const [record, upstream] of [
    [recordOf(1, "completed", { recovery_s: 4, resilience_score: 0.5 }), "app:80"],
    [recordOf(2, "completed"), "app:80"],
    [recordOf(3, "deviated"), "app:80"],
    [recordOf(4, "completed"), "other:80"],
    [recordOf(5, "completed", {}, { corrections: { environment: "production" } }), "app:80"],
    [recordOf(6, "completed", {}, { pairing: undefined }), "app:80"],
  ]) {
    expect(mapLikeEarlierRuns(record, definitionsAt(upstream))).toEqual(mapRecord(record, definitionsAt(upstream)));
  }
});
