import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ChaosGraphError } from "../../src/base/errors.ts";
import { mapRun } from "../../src/mapping/map-run.ts";
import { MAX_FILE_BYTES } from "../../src/readers/registry.ts";
import { decodeJournal, encodeJournal } from "../../src/readers/tumult/journal.ts";
import {
  at,
  experiment,
  hypothesis,
  journal,
  json,
  read,
  result,
  START,
  steadyState,
  toolkitJournal,
  toon,
} from "./documents.ts";

const title = "Café — 100% up";

describe.each([
  ["a TOON journal", toon(journal({ experiment_title: title }))],
  ["a JSON journal", json(journal({ experiment_title: title }))],
  ["a Chaos Toolkit journal", json(toolkitJournal({ plan: { title } }))],
])("%s", (_name, text) => {
  it.each([
    ["a byte order mark", `\ufeff${text}`],
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["blank lines", `\n${text.replaceAll("\n", "\n\n")}\n\n`],
    ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16LE without a mark", Buffer.from(text, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["Windows-1252", Buffer.from(text.replace("—", "\x97"), "latin1")],
  ])("reads the same with %s", (_how, content) => {
    expect(read(content).runs[0].title).toBe(title);
    expect(read(content)).toEqual(read(text));
  });

  it("is plain data", () => {
    expect(JSON.parse(JSON.stringify(read(text)))).toStrictEqual(read(text));
  });

  it("is refused, not passed over, when cut short", () => {
    const reading = read(text.slice(0, text.length / 2));
    expect(reading).toMatchObject({ runs: [], refused: [expect.stringMatching(/^(line \d+|[\w.[\]]+ is missing)/)] });
    expect(reading.unrecognised).toBeUndefined();
  });

  it("gives a run or a reason, however it is damaged", () => {
    const damage = fc.tuple(fc.nat(text.length), fc.nat(40), fc.string({ unit: "binary-ascii", maxLength: 4 }));
    fc.assert(
      fc.property(damage, ([start, length, inserted]) => {
        const { runs, refused, skipped } = read(text.slice(0, start) + inserted + text.slice(start + length));
        expect(runs.map((run) => mapRun(run)).length + refused.length + skipped.length).toBe(1);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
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

describe("times", () => {
  const halt = { guard_name: "errors", breached_at_ns: at(7) };
  const inList = [result("a"), result("b", { started_at_ns: at(11), error: "id 1783400000000000123" })];

  it.each([
    ["TOON tables", toon, [result("a")]],
    ["TOON lists", toon, inList],
    ["JSON", json, inList],
  ])("are exact in %s", (_name, write, method_results) => {
    const original = journal({ status: "halted", halt, method_results });
    expect(read(write(original)).runs[0]).toMatchObject({ started_at_ns: String(START), halt });
    expect(decodeJournal(Buffer.from(write(original)))).toEqual(original);
  });

  it.each(["Asia/Tokyo", "America/Los_Angeles"])("do not depend on being in %s", (zone) => {
    vi.stubEnv("TZ", zone);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(read(json(toolkitJournal())).runs[0]).toMatchObject({
      started_at_ns: "1783157400000123000",
      duration_ms: 5000,
    });
  });
});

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

it("reads Python's bare NaN, and leaves the word alone in text", () => {
  const steady_states = { after: steadyState(false, { output: "@" }) };
  const text = json(toolkitJournal({ plan: { title: 'NaN \\" Infinity' }, steady_states })).replace(
    '"@"',
    "[NaN, -Infinity]",
  );
  expect(read(text).runs[0]).toMatchObject({
    title: 'NaN \\" Infinity',
    checks: [{ observed: '["NaN","-Infinity"]' }],
  });
});

it.each([0, 1, 2, 3, 4, 5, 6, 7])(
  "reads a TOON journal with a huge output, wherever its escapes fall (%i)",
  (shift) => {
    const output = "x".repeat(shift) + "\u0001\\".repeat(130_000);
    const text = toon(journal({ method_results: [result("a", { output: "OUTPUT", error: "no", status: "failed" })] }));
    expect(read(text.replace("OUTPUT", JSON.stringify(output))).runs[0].steps).toEqual([
      { name: "a", outcome: "failed", error: "no" },
    ]);
  },
);

it("keeps only text that a database can store", () => {
  expect(read(json(journal({ experiment_title: "a\0b\ud800" }))).runs[0].title).toBe("a\ufffdb\ufffd");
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
      observed: `${"x".repeat(199)}…`,
    },
  ]);
});

it.each([
  [{ full_recovery: true, recovery_time_s: 0, mttr_s: 3.5 }, 3.5, true],
  [{ full_recovery: false, recovery_time_s: 30 }, undefined, false],
])("reads the recovery %o", (post_result, seconds, recovered) => {
  const [run] = read(toon(journal({ post_result, analysis: { resilience_score: 1 } }))).runs;
  expect([run.recovery_s, run.recovered, run.resilience_score]).toEqual([seconds, recovered, 1]);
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
