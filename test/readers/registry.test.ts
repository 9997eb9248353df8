import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChaosGraphError } from "../../src/base/errors.ts";
import { mapRun } from "../../src/mapping/map-run.ts";
import { serviceName } from "../../src/mapping/services/index.ts";
import { MAX_YAML_LENGTH } from "../../src/parse/limits.ts";
import { readTopology } from "../../src/readers/topology/registry.ts";
import { journal, json, toolkitJournal } from "./documents.ts";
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

const head = yaml(meshFault());
const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");
const tower = Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join("\n");
it.each([
  ["deep nesting", `${head}x: ${"[".repeat(100_000)}`, /nested more than 200/],
  ["nesting through aliases", `${head}a0: &a0 x\n${tower}`, /nested more than 200/],
  ["alias expansion", `${head}a0: &a0 x\n${laughs}`, /aliases expand to more than 100000/],
  ["an alias inside its anchor", `${head}x: &x [*x]`, /no whole anchor/],
  ["a huge line", `${head}x: ${"y".repeat(MAX_YAML_LENGTH)}`, /more than 8 MiB of YAML/],
  ["a huge map", head + Array.from({ length: 20_000 }, (_, n) => `k${n}: v\n`).join(""), /more than 10000 entries/],
  ["endless blank lines", head + "\n".repeat(200_000), /more than 200000 lines/],
  ["a line of endless values", `${head}x: [${"[a,a],".repeat(70_000)}]`, /more than 200000 lines/],
  ["a line of endless tags", `${head}x: ${"!a ".repeat(100_000)}`, /line \d+: not valid YAML\. /],
  ["a list that was cut short", yaml(list(meshFault())).replace("kind: List", ""), /kind is missing.*cut short/],
  ["exports joined without a divider", head + head, /line \d+: a key is repeated/],
])("refuses %s", (_name, content, reason) => {
  expect(read(content)).toMatchObject({ runs: [], refused: [expect.stringMatching(reason)] });
});

it("passes over a README that quotes a manifest", () => {
  expect(read(`# Drills\n\nApply this:\n\n\`\`\`yaml\n${head}\`\`\`\n`).unrecognised).toBe(true);
});

it.each([
  ["Markdown fence", `\`\`\`yaml\n${head}\`\`\`\n`],
  ["comment", `// from Tuesday\n${pretty(record())}`],
  ["colour codes", head.replace(/^.+$/gm, "\u001b[32m$&\u001b[0m")],
  ["no-break spaces", head.replaceAll(": ", ":\u00a0")],
])("names what pasting left behind: %s", (cause, content) => {
  expect(read(content).refused).toEqual([expect.stringContaining(cause)]);
});

it("takes a record's title however an editor composed it", () => {
  expect(read(record({ title: "Cafe\u0301\u00a0drill" }))).toEqual(read(record({ title: "Caf\u00e9 drill" })));
});

it.each([1772528400, "1772528400.0", 1772528400000])("takes %j for a time since 1970", (startTime) => {
  expect(read(fisExperiment({ startTime }))).toEqual(read(fisExperiment()));
});
