import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import { matchesDefinition, withDefinition } from "../../src/mapping/pairing.ts";
import { nameOf } from "../../src/model/graph.ts";
import { readDocument } from "../../src/readers/registry.ts";
import { decodeJournal, encodeJournal } from "../../src/readers/tumult/journal.ts";
import { CORPUS, describeCorpus } from "../support/corpus.ts";

const bytesOf = (path) => readFileSync(join(CORPUS, path));
const read = (path) => readDocument(bytesOf(path));
const names = (ids) => [...new Set(ids.map(nameOf))].sort().join(",") || "-";
const servicesOf = ({ injections, targets = [] }) =>
  names([...injections.flatMap((injection) => injection.hits), ...targets].map((hit) => hit.service));
const filesIn = (folder, ending) =>
  readdirSync(join(CORPUS, folder), { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(ending))
    .map((path) => join(folder, path));

describeCorpus("real journals", () => {
  const rows = readFileSync(join(CORPUS, "expected.tsv"), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .slice(1)
    .map((line) => line.split("\t"));

  it.each(rows)("%s with %s is %s", (journal, definitionPath, status, verdict, faults, services, causes) => {
    const reading = read(journal);
    if (status === "skipped" || status === "refused") {
      expect(reading).toMatchObject({ runs: [], [status]: [expect.any(String)] });
      expect(reading.unrecognised).toBeUndefined();
      return;
    }
    expect(reading.refused).toEqual([]);
    let [run] = reading.runs;
    if (definitionPath !== "-") {
      const [definition] = read(definitionPath).definitions;
      expect(matchesDefinition(run, definition)).toBe(true);
      run = withDefinition(run, definition);
    }
    const { outline } = mapRun(run);
    const open = (value) => (value === "?" ? expect.any(String) : value);
    expect({
      status: outline.status,
      verdict: outline.verdict,
      faults: names(outline.injections.map((injection) => injection.fault)),
      services: servicesOf(outline),
      causes: names(outline.causes.map((cause) => cause.fault)),
    }).toEqual({ status, verdict, faults: open(faults), services: open(services), causes });
  });

  it("understands every Tumult file", () => {
    for (const path of filesIn("tumult", ".toon")) {
      const { runs, definitions, skipped, refused } = read(path);
      expect(refused, path).toEqual([]);
      const expected = /journal/.test(path) ? runs : /(plugin|gameday)\.toon/.test(path) ? skipped : definitions;
      expect(expected.length, path).toBeGreaterThan(0);
    }
  });

  it("gives a gameday's four runs, each with one definition and without the gameday's controls", () => {
    const { runs } = read("tumult/gameday/q2-postgres-resilience.gameday.journal.toon");
    const definitions = filesIn("tumult/gameday", ".toon").flatMap((path) => read(path).definitions);
    const outlines = runs.flatMap((run) =>
      definitions
        .filter((definition) => matchesDefinition(run, definition))
        .map((definition) => mapRun(withDefinition(run, definition)).outline),
    );
    expect(outlines.map((outline) => [servicesOf(outline), outline.injections[0].category, outline.articles])).toEqual([
      ["docker-postgres-1", "outage", []],
      ["docker-postgres-1", "outage", []],
      ["docker-postgres-1", "resource", []],
      ["docker-postgres-1", "resource", []],
    ]);
  });

  it("moves a run to the service that --var names", () => {
    const [run] = read("chaostoolkit/generated-var-override.json").runs;
    expect(servicesOf(mapRun(run).outline)).toBe("payments");
    expect(servicesOf(mapRun(run, { variables: { service: "ledger" } }).outline)).toBe("ledger");
  });

  it("keeps neither secret, nor the default of an environment entry", () => {
    const reading = read("chaostoolkit/generated-action-failed-with-secrets.json");
    expect(reading.runs).toHaveLength(1);
    expect(JSON.stringify(reading)).not.toMatch(/EXAMPLE-SECRET|payments/);
  });

  it("reads the oldest Chaos Toolkit layouts as far as they go", () => {
    expect(read("chaostoolkit/v0.12-failed-no-steady-states.json").runs[0].status).toBe("deviated");
    expect(read("chaostoolkit/v0.1-no-status.json").refused).toEqual([expect.stringContaining("before 0.8")]);
  });

  it("writes each Tumult journal back with the same data", () => {
    for (const path of filesIn("tumult", ".journal.toon").filter((file) => !file.includes("gameday"))) {
      const journal = decodeJournal(bytesOf(path));
      expect(bytesOf(path).toString()).toContain(`\nstarted_at_ns: ${journal.started_at_ns}\n`);
      expect(decodeJournal(Buffer.from(encodeJournal(journal))), path).toEqual(journal);
    }
  });
});
