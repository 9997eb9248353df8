import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChaosGraphError } from "../../src/base/errors.ts";
import { mapRun } from "../../src/mapping/map-run.ts";
import { serviceName } from "../../src/mapping/services/address.ts";
import { MAX_FILE_BYTES } from "../../src/parse/limits.ts";
import { readTopology } from "../support/topology.ts";
import { experiment, journal, json, result, toolkitJournal, toon } from "./documents.ts";
import {
  bytesOf,
  fisExperiment,
  krknLog,
  krknReport,
  list,
  litmusEngine,
  litmusResult,
  meshFault,
  read,
  record,
  yaml,
} from "./samples.ts";

const pretty = (value) => JSON.stringify(value, null, 2);
const SAMPLES: [string, unknown, (value) => string][] = [
  ["Litmus in YAML", list(litmusEngine(), litmusResult()), yaml],
  ["Litmus in JSON", list(litmusEngine(), litmusResult()), pretty],
  ["Chaos Mesh", meshFault(), yaml],
  ["FIS in JSON", fisExperiment(), pretty],
  ["FIS in YAML", fisExperiment(), yaml],
  ["Krkn", krknReport(), pretty],
  ["Krkn's log", krknReport(), krknLog],
  ["a Run record", record(), JSON.stringify],
  ["Tumult", journal(), json],
  ["Chaos Toolkit", toolkitJournal(), pretty],
];

const mapEntries = (value, change) => {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapEntries(item, change));
  return Object.fromEntries(change(Object.entries(value).map(([key, item]) => [key, mapEntries(item, change)])));
};

/** The document with its nth value replaced. */
function replaced(document, nth, value) {
  let count = 0;
  mapEntries(document, (entries) => entries.filter(() => ++count));
  let left = nth % count;
  return mapEntries(document, (entries) => entries.map(([key, item]) => [key, left-- === 0 ? value : item]));
}

const odd = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(null, "", [], {}, [null], -1, 1e300, { toString: 1 }),
);
const damaged = (document, write) =>
  fc.oneof(
    fc.tuple(fc.nat(), odd).map(([nth, value]) => write(replaced(document, nth, value))),
    fc
      .tuple(fc.nat(write(document).length), fc.nat(30), fc.string({ unit: "binary-ascii", maxLength: 4 }))
      .map(([at, length, text]) => write(document).slice(0, at) + text + write(document).slice(at + length)),
  );

describe.each(SAMPLES)("%s", (_name, document, write) => {
  const text = write(document);

  it("reads the same however it was saved", () => {
    const expected = read(text);
    expect(expected).toMatchObject({ runs: [expect.anything()], refused: [] });
    const windows = text.replaceAll("\n", "\r\n");
    const saved = [
      `\ufeff${text}`,
      windows,
      Buffer.from(`\ufeff${windows}`, "utf16le"),
      `\n${text}\n\n\n`,
      write(mapEntries(document, (entries) => entries.reverse())),
      text.replace(/(\d)T09(:\d\d:\d\d)Z/g, "$1 10$2.000+01:00"),
    ];
    for (const content of saved) expect(read(content)).toEqual(expected);
  });

  it("is read or refused, whatever is done to it", () => {
    const property = fc.property(damaged(document, write), (content) => {
      const { runs, skipped, refused, definitions } = read(content);
      for (const run of runs) expect(mapRun(run).outline.experiment).toMatch(/^exp:/);
      expect(runs.length + skipped.length + refused.length + definitions.length).toBeGreaterThan(0);
    });
    fc.assert(property, { seed: 6, numRuns: 400 });
  });
});

it.each([
  {
    services: {
      web: { image: "w", depends_on: { db: {} }, links: ["c:d"], networks: { n: { aliases: ["w"] } }, extends: "db" },
      db: {},
    },
  },
  {
    apiVersion: "backstage.io/v1alpha1",
    kind: "Component",
    metadata: { name: "a" },
    spec: { owner: "t", dependsOn: ["resource:db"], consumesApis: ["b"] },
  },
])("imports or refuses a damaged topology", (document) => {
  const property = fc.property(damaged(document, yaml), (content) => {
    try {
      readTopology([{ path: "a.yaml", bytes: bytesOf(content), named: true }], serviceName);
    } catch (error) {
      expect(error).toBeInstanceOf(ChaosGraphError);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 400 });
});

it("takes Python's bare NaN", () => {
  expect(read(pretty(krknReport({ total: 0 })).replace('"total": 0', '"total": NaN'))).toEqual(read(krknReport()));
});

it.each([
  ["Tumult journal", journal({ halt: { guard_name: "g" }, target: { system: "db" } })],
  ["Tumult experiment", experiment()],
  ["Chaos Toolkit journal", toolkitJournal({ plan: { tags: ["a"], configuration: { a: "b" } } })],
])("never throws when any field of a %s has the wrong type", (_name, document) => {
  function* variants(value) {
    yield* [null, 7, "x", true, [], {}, [[]], [null], { toString: 1 }];
    for (const key of typeof value === "object" && value ? Object.keys(value) : []) {
      for (const wrong of variants(value[key])) yield Object.assign(structuredClone(value), { [key]: wrong });
    }
  }
  for (const variant of variants(document)) {
    const { runs, definitions, refused, skipped } = read(json(variant));
    expect([...runs.map((run) => mapRun(run)), ...definitions, ...refused, ...skipped]).not.toEqual([]);
  }
});

it.each([
  ["nothing", " \n", /empty/],
  ["too much", Buffer.alloc(MAX_FILE_BYTES + 1, "a"), /larger than 64 MB/],
  ["an unknown status", toon(journal({ status: "great" })), /^status must be one of aborted/],
  ["a bad step", toon(journal({ method_results: [result("a", { status: 1 })] })), /^method_results\[0\]\.status/],
  ["a long title", toon(journal({ experiment_title: "x".repeat(1001) })), /^experiment_title is longer than 1000/],
  ["a line break in the id", toon(journal({ experiment_id: "a\nb" })), /^experiment_id .* control/],
  ["a NUL in the id", json(journal({ experiment_id: "a\0b" })), /^experiment_id .* control/],
  ["a time before 1970", toon(journal({ started_at_ns: -1 })), /^started_at_ns .* between 1970/],
  ["a time beyond 64 bits", toon(journal({ started_at_ns: String(2n ** 63n) })), /^started_at_ns .* between 1970/],
  ["an impossible date", json(toolkitJournal({ start: "2026-02-30T00:00:00" })), /^start must be a time/],
  ["a stray word", json(journal()).replace('"completed"', "oops"), /^line 4: not valid JSON/],
  ["a missing row", toon(journal()).replace("method_results[1]", "method_results[2]"), /^line \d+: not valid TOON/],
  ["deep JSON", `{"chaoslib-version": "1",\n"run": ${"[".repeat(100_000)}`, /^line 2: nested more than 200/],
  [
    "deep TOON",
    `experiment_title: x\n${Array.from({ length: 300 }, (_, n) => `${"  ".repeat(n)}a:`).join("\n")}`,
    /^line 203: nested/,
  ],
  ["a deep table header", `experiment_title: x\nrows[1]{${"a{".repeat(20_000)}`, /^line 2: nested/],
  ["an endless line", `experiment_title: x\nnote: ${"a".repeat(1_000_001)}`, /^line 2: longer than/],
])("refuses %s", (_name, content, reason) => {
  expect(read(content)).toEqual({
    runs: [],
    definitions: [],
    skipped: [],
    warnings: [],
    refused: [expect.stringMatching(reason)],
  });
});

it.each([
  ["prose that quotes a journal", `# Notes\n\nA journal looks like this:\n\n${toon(journal())}`],
  ["other JSON", '{"name": "shop", "version": "1.0.0"}'],
  ["other, broken JSON", '{"compilerOptions": { // comment'],
  ["YAML", "jobs:\n  build:\n    - run: make\n"],
  ["a picture", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2])],
])("does not recognise %s", (_name, content) => {
  expect(read(content)).toMatchObject({ unrecognised: true, runs: [], refused: [expect.any(String)] });
});

it.each([
  [/dry run/, json(toolkitJournal({ plan: { dry: "actions" } }))],
  [/in progress/, json(toolkitJournal({ status: null }))],
  [/Chaos Toolkit experiment/, json(toolkitJournal().experiment)],
  [/gameday plan/, toon({ title: "Q3", experiments: [{ path: "a.toon" }] })],
  [/plugin manifest/, toon({ name: "acme", version: "1", actions: [], probes: [] })],
])("skips %s", (reason, text) => {
  expect(read(text)).toMatchObject({
    runs: [],
    definitions: [],
    refused: [],
    skipped: [expect.stringMatching(reason)],
  });
});

it.each([
  ["a gameday", (runs) => toon({ gameday_id: "g", experiment_journals: runs }), /^experiment_journals\[1\]\.status/],
  ["a list", json, /^\[1\]\.status/],
])("keeps the good runs of %s", (_name, write, reason) => {
  expect(read(write([journal(), journal({ status: "?" })]))).toMatchObject({
    runs: [{ id: "run-1" }],
    refused: [expect.stringMatching(reason)],
  });
});

it.each([
  krknReport({
    scenario: {
      exit_status: 1,
      affected_pods: { error: "opensesame77 refused" },
      parameters: [{ bmc_password: "opensesame77" }],
    },
  }),
  meshFault({
    spec: { request_headers: { Authorization: "opensesame77" } },
    record: { injectedCount: 0, events: [{ operation: "Apply", type: "Failed", message: "opensesame77 refused" }] },
  }),
  record({ id: "https://ci:opensesame77@ci.test/1" }),
])("keeps no credential that a message or an id repeats (%#)", (document) => {
  const reading = read(document);
  expect(reading.runs).toHaveLength(1);
  expect(JSON.stringify(reading)).not.toContain("opensesame77");
});
