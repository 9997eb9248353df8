import { describe, expect, it } from "vitest";
import { emptyStore, run, slow, topology } from "../../questions/support.ts";
import { describeEngines } from "../../support/postgres.ts";
import { journalOf, testStore } from "../../support/test-store.ts";

const RULE = '[[rule]]\nservices = "checkout"\ndependencies = ["outage"]\n';
const ACCEPT = '[[accept]]\nservice = "checkout"\ndependency = "db"\nreason = "No orders without it"\n';
const SERVICES = {
  web: ["checkout"],
  checkout: { depends_on: ["db"], aliases: ["checkout-api"] },
  search: ["db"],
  db: [],
};

/** Stops the database on a day in June, and sees which services fall. */
const drill = (day, builds, fell = [], more = {}) => ({
  [`${day}.json`]: JSON.stringify({
    chaosgraph_run: 1,
    id: `r${day}`,
    title: "Lose db",
    started_at: `2026-06-${day}`,
    builds,
    faults: [{ name: "stop db", services: ["db"] }],
    checks: ["checkout", "web", "search"].map((name) => ({
      name,
      services: [name],
      phase: "during",
      passed: !fell.includes(name),
    })),
    ...more,
  }),
});

describeEngines("a team that names its builds", (newStore) => {
  it("lets out only a build that has itself passed, and names builds in every answer", async () => {
    emptyStore();
    const { ask, answer, ingest, declare } = testStore(await newStore());
    await declare(topology(SERVICES));
    await ingest({ ...drill(10, { "checkout-api": "1.5.0" }), ...drill(11, { checkout: "1.6.0" }, ["checkout"]) });
    expect((await answer("check", { service: ["checkout"] })).text).toContain(
      "broke on checkout 1.6.0; last passed on 1.5.0",
    );
    expect((await ask("changes", { since: "2026-06-11" })).changes).toMatchObject([
      { kind: "broke", builds: { checkout: "1.6.0" } },
    ]);
    const { rows } = await ask("cypher", {
      query: "MATCH (r:journal) WHERE 'checkout=1.6.0' IN r.builds RETURN r.id AS id",
    });
    expect(rows.flatMap((row) => Object.values(row))).toEqual(["run:r11"]);

    await ingest(drill(12, { checkout: "1.6.1" }, [], { recovery_s: 3 }));
    await ask("rebuild");
    const gate = (version, more = {}) => ask("check", { policy_toml: RULE, build: `checkout=${version}`, ...more });
    const verdicts = await Promise.all(
      ["1.5.0", "1.6.0", "1.6.1", "1.7.0"].map(async (one) => (await gate(one)).passed),
    );
    expect(verdicts).toEqual([true, false, true, false]);
    expect((await gate("1.7.0", { no_worse_than: "2026-06-20" })).findings).toMatchObject([
      { fails: true, next: "run exp:Lose db again on this build; ingest it with --build checkout=1.7.0" },
    ]);
    expect((await ask("explain", { node_id: "run:r12" })).builds).toEqual({ checkout: "1.6.1" });
    expect((await ask("history", { experiment: "Lose db" })).experiments[0].recent[0].recovery_s).toBe(3);
  });
});

describe("other builds speak for this one in no way", () => {
  const killCheckout = (day, builds, more = {}) =>
    drill(day, builds, [], { title: "Kill checkout", faults: [{ name: "kill", services: ["checkout"] }], ...more });
  const gateOf = async (files, version, more = {}) => {
    const { ask, ingest, declare } = emptyStore();
    await declare(topology(SERVICES));
    await ingest(Object.assign({}, ...files));
    const args = { as_of: "2026-06-30", ...more };
    expect((await ask("check", { service: "checkout", ...args })).passed).toBe(true);
    return ask("check", { build: `checkout=${version}`, ...args });
  };
  const [old, next] = [{ checkout: "1.5.0" }, { checkout: "1.6.0" }];

  it("keeps a build broken after a rollback has cleared its break", async () => {
    const { passed, findings } = await gateOf(
      [killCheckout(10, next), drill(11, next, ["checkout"]), drill(12, old)],
      "1.6.0",
    );
    expect(passed).toBe(false);
    expect(findings).toMatchObject([
      { kind: "broke", run: "run:r11", problem: expect.stringContaining("has not passed on that build since") },
    ]);
  });

  it.each([
    ["stale pass", [killCheckout(10, old)], { max_age_days: 1 }],
    ["break", [drill(10, old, ["checkout"])], { policy_toml: RULE }],
  ])("asks for a run on the build beside a known %s", async (_, files, more) => {
    const { passed, findings } = await gateOf(files, "1.6.0", { no_worse_than: "2026-06-20", ...more });
    expect(passed).toBe(false);
    expect(findings[0].problem).toContain("no run on 1.6.0 shows");
  });

  it("lets a known break through once the build has been tried and is no worse", async () => {
    const files = [drill(10, old, ["checkout"]), drill(25, next, ["checkout"])];
    expect(await gateOf(files, "1.6.0", { no_worse_than: "2026-06-20", policy_toml: RULE })).toMatchObject({
      passed: true,
      findings: [{ problem: expect.stringContaining("broke on checkout 1.5.0; failed again on checkout 1.6.0") }],
    });
  });

  it.each([
    ["Old kill", false],
    ["Kill checkout", false],
    ["*ill*", true],
  ])("lets an untried build out under a waiver of %s only if no other experiment is left", async (title, passed) => {
    const files = [killCheckout(10, old, { title: "Old kill" }), killCheckout(11, old)];
    const policy_toml = `[[waiver]]\nexperiment = "${title}"\nreason = "Flaky"\nuntil = 2027-01-01\n`;
    expect((await gateOf(files, "1.6.0", { policy_toml })).passed).toBe(passed);
  });

  it("holds a slow recovery against the build that had it", async () => {
    const files = [killCheckout(10, next, { recovery_s: 90 }), killCheckout(11, old, { recovery_s: 3 })];
    const policy_toml = '[[rule]]\nservices = "checkout"\nmax_recovery_s = 30\n';
    expect((await gateOf(files, "1.6.0", { policy_toml })).findings).toMatchObject([
      { kind: "slow_recovery", run: "run:r10", fails: true },
    ]);
  });
});

it.each([
  [["checkout="], "lacks a service or a version"],
  [["checkout=1", "checkout=2"], "is that service's second"],
  [["checkout=1", "checkout-api=2"], "is that service's second"],
  [["chekout=1"], 'Did you mean "svc:checkout"'],
])("refuses the build %j", async (build, words) => {
  const { ask, declare } = emptyStore();
  await declare(topology(SERVICES));
  await expect(ask("check", { build })).rejects.toThrow(words);
});

it("refuses a build that the owner would leave out of the check", async () => {
  const { ask, declare } = emptyStore();
  await declare(topology({ web: { owner: "edge" }, checkout: { owner: "shop" } }));
  await expect(ask("check", { build: ["web=1", "checkout=1"], owner: "edge" })).rejects.toThrow(
    "svc:checkout has another owner or tier",
  );
});

it("says that a break with no environment needs one before a rerun in an environment can clear it", async () => {
  const { ask, ingest } = emptyStore();
  await ingest({ ...drill(10, undefined, ["checkout"]), ...drill(11, undefined, [], { environment: "staging" }) });
  const [first] = (await ask("topology recommend", { environment: "staging" })).recommendations;
  expect(first.reasons).toContainEqual(expect.stringContaining("rebuild --env"));
});

it.each([
  ["observed", { db: "16.2" }],
  ["mixed", undefined],
])("takes the version that a Tumult journal calls %s", async (version_source, builds) => {
  const { ask, ingest } = emptyStore();
  const journal = JSON.parse(journalOf(slow("db", { system: "db" }), run("a", "06-01", "completed", "production")));
  await ingest({ "a.json": JSON.stringify({ ...journal, target_version: { version: "16.2", version_source } }) });
  expect((await ask("explain", { node_id: "run:a" })).builds).toEqual(builds);
});

it("refuses a version that JSON would round", async () => {
  const { refused } = await emptyStore().ingest(drill(10, { checkout: 1.1 }));
  expect(refused).toMatchObject([{ reason: expect.stringContaining("a version in quotes") }]);
});

it.each([
  [["checkout"], {}, true],
  [["checkout", "web"], {}, true],
  [["checkout", "search"], {}, false],
  [[], { checks: [{ name: "site", phase: "during", passed: false }] }, false],
])(
  "covers a break in which %j fell only if each accepts the dependency or needs one that does",
  async (fell, more, covered) => {
    const { ask, answer, ingest, declare } = emptyStore();
    await declare(topology(SERVICES));
    await ingest(drill(10, undefined, fell, more));
    await ask("policy import", { toml_content: RULE + ACCEPT });
    const { result, text } = await answer("check");
    expect(result).toMatchObject({
      passed: covered,
      counts: { broke: fell.length + 1 },
      findings: [{ fails: !covered }],
    });
    expect(text).toContain("accepted: checkout need not survive any fault on db: No orders without it");
    const { recommendations } = await ask("topology recommend", { limit: 99 });
    expect(recommendations.at(covered ? -1 : 0)).toMatchObject({
      experiment: "exp:Lose db",
      finding: { fails: !covered },
    });
  },
);

it.each([
  ['service = "a"\ndependency = "b"', "reason is missing"],
  ['service = "a"\ndependency = "a"\nreason = "x"', "is the service itself"],
  ['service = "a"\ndependency = "b"\nreason = "x"\nuntil = 2027-01-01', "until is not known here"],
])("refuses the acceptance %j", async (entry, words) => {
  await expect(emptyStore().ask("policy import", { toml_content: `[[accept]]\n${entry}` })).rejects.toThrow(words);
});

it("names each service whose build has changed since the last pass", async () => {
  const { answer, ingest } = emptyStore();
  await ingest({ ...drill(10, { checkout: "1", web: "7" }), ...drill(11, { checkout: "2", web: "8" }, ["checkout"]) });
  expect((await answer("history", {})).text).toContain("broke on checkout 2, web 8; last passed on checkout 1, web 7");
});
