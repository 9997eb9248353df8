import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { expect, it } from "vitest";
import { maintenance, tools } from "../../src/tools/catalog/index.ts";
import { resultSchema } from "../../src/tools/tool.ts";
import { definitionOf, journalOf, manyRuns } from "../support/test-store.ts";
import { emptyStore, ids, topology } from "./support.ts";

const SERVICES = 300;
const STATUSES = ["completed", "deviated", "completed", "halted", "aborted"] as const;

async function largeEstate(name: (index: number) => string) {
  const site = emptyStore();
  // One long chain, and a hub that every third service needs.
  const needs = (index) => (index === 0 ? [] : [...new Set([index - 1, index % 3 ? index - 1 : 0])].map(name));
  const services = Array.from({ length: SERVICES }, (_, at) => [name(at), { depends_on: needs(at), owner: "team-a" }]);
  await site.declare(topology(Object.fromEntries(services)));
  const files = {};
  for (let at = 0; at < 100; at++) {
    const experiment = {
      title: `Experiment ${at} on ${name(at)}`,
      faults: [`tumult-net::inject_latency ${name(at < 30 ? 0 : at)}`, `tumult-pumba::kill-container ${name(2 * at)}`],
      articles: ["Art. 25", "Art. 24", "Art. 11"],
    };
    const runs = manyRuns(12, (index) => STATUSES[(index + at) % 5], at);
    files[`${at}/experiment.toon`] = definitionOf(experiment);
    files[`${at}/runs.json`] = `[${runs.map((run) => journalOf(experiment, run))}]`;
  }
  await site.ingest(files);
  return site;
}

it.each([
  ["ordinary", (index) => `payments-worker-${index}`],
  ["long", (index) => `${"xq7-zk9-".repeat(12)}${index}`],
])("keeps default answers within 2,000 tokens on 300 services with %s names", async (_, name) => {
  const { answer } = await largeEstate(name);
  const calls = [
    ["history", {}],
    ["coverage-gaps", { framework: "dora" }],
    ["blast-radius", { node_id: name(0) }],
    ["path", { from: name(SERVICES - 1), to: name(1) }],
    ["topology lineage", {}],
    ["topology recommend", {}],
    ["topology map", { service: name(0) }],
    ...["text", "mermaid", "json"].map((format) => ["topology map", { format }]),
    ["check", {}],
  ];
  for (const [command, args] of calls) {
    const { result, text } = await answer(command, args);
    expect(countTokens(JSON.stringify(result)), command).toBeLessThanOrEqual(2000);
    expect(countTokens(text), command).toBeLessThanOrEqual(2000);
    expect(result.next_offset, command).toBeGreaterThan(0);
    expect(text, command).toMatch(/more: offset \d|of 300 services|"next_offset"/);
    const tool = [...tools, ...maintenance].find((one) => one.command?.name === command);
    expect(resultSchema(tool).strict().parse(result)).toEqual(result);
  }
});

it("gives everything to a high limit, and the same page by page", async () => {
  const name = (index) => `s${index}`;
  const { ask } = await largeEstate(name);
  const lists = [
    ["history", {}, (result) => ids(result.experiments), 100],
    ["coverage-gaps", {}, (result) => ids(result.services), SERVICES],
    ["blast-radius", { node_id: "s0" }, (result) => ids(result.services), SERVICES],
    ["path", { from: "s299", to: "s1" }, (result) => result.edges.map(({ src }) => src), 298],
    [
      "topology lineage",
      { framework: "dora" },
      ({ cells }) => cells.map((one) => one.article_id + one.service_id),
      1200,
    ],
    ["topology map", {}, ({ map }) => ids(map.services), SERVICES],
    ["topology map", {}, ({ map }) => map.depends_on.map(String), 299 + 99],
  ];
  for (const [command, args, itemsOf, count] of lists) {
    const whole = await ask(command, { ...args, limit: 10_000 });
    expect([new Set(itemsOf(whole)).size, whole.next_offset], command).toEqual([count, undefined]);
    const paged = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await ask(command, { ...args, offset });
      paged.push(...itemsOf(page));
      offset = page.next_offset;
    }
    expect(paged.sort(), command).toEqual(itemsOf(whole).sort());
  }
  const { map } = await ask("topology map");
  expect(new Set(map.services.map(({ run_state }) => run_state))).toEqual(new Set(["broke"]));
});
