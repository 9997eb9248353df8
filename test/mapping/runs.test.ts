import { describe, expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import { matchesDefinition, withDefinition } from "../../src/mapping/pairing.ts";
import { ARTICLES, FRAMEWORKS, findArticle } from "../../src/model/articles.ts";
import {
  action,
  at,
  experiment,
  HEALTH,
  hypothesis,
  journal,
  json,
  native,
  probe,
  probeResult,
  python,
  read,
  result,
  shell,
  steadyState,
  toolkitAction,
  toolkitJournal,
  toolkitResult,
  toon,
} from "../readers/documents.ts";

const runOf = (overrides) => read(toon(journal(overrides))).runs[0];
const definitionOf = (overrides) => read(toon(experiment(overrides))).definitions[0];
const map = (ran, defined, corrections) => mapRun(withDefinition(runOf(ran), definitionOf(defined)), corrections);
const TOLERANCE = { tolerance: { type: "range", from: 0, to: 5 } };
const HIT = action("hit", shell("docker pause db"));

describe("a Tumult run", () => {
  const halt = { guard_name: "errors", breached_at_ns: at(14) };
  const failed = result("hit", { status: "failed" });

  it.each([
    [{}, "passed", undefined, []],
    [{ steady_state_after: null }, "inconclusive", /nothing was checked/, []],
    [{ method_results: [] }, "inconclusive", /no fault was applied/, []],
    [{ status: "deviated", steady_state_after: hypothesis(false) }, "broke", /'health' failed after/, ["sole_fault"]],
    [{ status: "deviated", method_results: [] }, "inconclusive", /no fault was applied/, []],
    [{ status: "failed", method_results: [failed] }, "inconclusive", /action 'hit' failed/, ["action_failed"]],
    [{ status: "halted", halt, method_results: [failed] }, "broke", /guard 'errors'/, ["sole_fault"]],
    [
      { status: "halted", halt: { ...halt, breached_at_ns: at(900) }, method_results: [failed] },
      "inconclusive",
      /no fault/,
      ["action_failed"],
    ],
    [{ status: "interrupted" }, "inconclusive", /interrupted/, []],
    [
      { status: "aborted", steady_state_before: hypothesis(false), method_results: [] },
      "inconclusive",
      /unhealthy/,
      [],
    ],
  ])("case %#", (overrides, verdict, why, bases) => {
    const { outline, reason } = mapRun(runOf(overrides));
    expect([outline.verdict, reason, outline.causes.map((cause) => cause.basis)]).toEqual([
      verdict,
      why && expect.stringMatching(why),
      bases,
    ]);
  });

  it("blames none of several faults, and lists them", () => {
    expect(
      mapRun(runOf({ status: "deviated", method_results: [result("a"), result("b"), result("unpause-b")] })),
    ).toMatchObject({
      outline: { verdict: "broke", causes: [] },
      candidates: ["fault:a", "fault:b"],
    });
  });

  it.each([
    ["after the fault", TOLERANCE, 100, 5, "passed"],
    ["that overlaps the fault", TOLERANCE, 1, 50, "passed"],
    ["that ended before the fault", TOLERANCE, 1, 5, "inconclusive"],
    ["with no tolerance", {}, 100, 5, "inconclusive"],
  ])("whose only check is a probe %s", (_name, tolerance, start, duration_ms, verdict) => {
    const method_results = [probeResult("p", { started_at_ns: at(start), duration_ms }), result("hit")];
    expect(
      map({ steady_state_after: null, method_results }, { method: [HIT, probe("p", tolerance)] }).outline.verdict,
    ).toBe(verdict);
  });

  it("is checked by a guard that held", () => {
    const guards = [{ name: "errors", probe: probe("rate", TOLERANCE) }];
    const run = withDefinition(runOf({ steady_state_after: null }), definitionOf({ guards }));
    expect(run.checks).toContainEqual({ name: "errors", phase: "during", passed: true, expected: "range [0, 5]" });
    expect(mapRun(run).outline.verdict).toBe("passed");
  });

  it("has the outline of any other that behaved alike", () => {
    const later = { experiment_id: "run-2", started_at_ns: at(5), steady_state_after: hypothesis(true, "fine") };
    expect(JSON.stringify(map(later, {}).outline)).toBe(JSON.stringify(map({}, {}).outline));
  });
});

describe("a Chaos Toolkit run", () => {
  const [hit] = toolkitJournal().experiment.method;
  const raised = { status: "failed", exception: ["TimeoutError: timed out\n"] };
  const returning = (provider, output) => {
    const activity = toolkitAction("hit", provider);
    return { plan: { method: [activity] }, run: [toolkitResult(activity, { output })] };
  };

  it.each([
    ["all is well", {}, "completed", "passed", true],
    [
      "the hypothesis is missed before",
      { steady_states: { before: steadyState(false) }, run: [] },
      "aborted",
      "inconclusive",
      false,
    ],
    [
      "a probe raises afterwards",
      { status: "failed", steady_states: { after: steadyState(false, raised) } },
      "deviated",
      "broke",
      true,
    ],
    [
      "--fail-fast ends it",
      { status: "failed", steady_states: { during: [steadyState(false)] } },
      "deviated",
      "broke",
      true,
    ],
    ["a method probe raises", { run: [toolkitResult(hit), toolkitResult(HEALTH, raised)] }, "deviated", "broke", true],
    [
      "only a method probe looks",
      { steady_states: {}, run: [toolkitResult(hit), toolkitResult(HEALTH)] },
      "completed",
      "inconclusive",
      true,
    ],
    ["its probes are dry", { plan: { dry: "probes" } }, "completed", "inconclusive", true],
    ["the action raises", { run: [toolkitResult(hit, raised)] }, "failed", "inconclusive", false],
    ["a process exits with 1", returning(shell("x"), { status: 1, stderr: "no" }), "failed", "inconclusive", false],
    [
      "a request gets 500",
      returning({ type: "http", url: "http://a" }, { status: 500 }),
      "failed",
      "inconclusive",
      false,
    ],
    ["a function returns a status", returning(python("x"), { status: 500 }), "completed", "passed", true],
    [
      "it is cut off",
      { status: "interrupted", run: [toolkitResult(hit, { status: undefined })] },
      "interrupted",
      "inconclusive",
      true,
    ],
  ])("in which %s", (_name, overrides, status, verdict, applied) => {
    const [run] = read(json(toolkitJournal(overrides))).runs;
    expect(mapRun(run).outline).toMatchObject({ status, verdict, injections: [{ applied }] });
  });

  it.each([
    ["db", ["svc:db"]],
    [{ type: "env", key: "NAME", default: "db" }, []],
  ])("with the configuration %j hits %j", (name, services) => {
    const plan = { configuration: { name }, method: [toolkitAction("hit", python("stop", { service: "$name" }))] };
    const { outline } = mapRun(read(json(toolkitJournal({ plan }))).runs[0]);
    expect(outline.injections[0].hits.map((found) => found.service)).toEqual(services);
  });
});

describe("pairing", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => action(name, shell(`docker stop ${name}`)));

  it.each([
    ["completed", "ab", [a, b], true],
    ["completed", "ba", [{ ...a, background: true }, b], true],
    ["completed", "a", [a, b], false],
    ["completed", "ac", [a, b], false],
    ["completed", "aa", [a], false],
    ["aborted", "", [a, b], true],
    ["halted", "a", [a, b], true],
    ["halted", "b", [a, b], false],
    ["halted", "ac", [a, b, { ...c, background: true }], true],
  ])("a run %s after the steps %j, case %#", (status, names, method, expected) => {
    expect(
      matchesDefinition(
        runOf({ status, method_results: [...names].map((name) => result(name)) }),
        definitionOf({ method }),
      ),
    ).toBe(expected);
  });

  it("needs the same title, after substitution", () => {
    const configuration = { name: { type: "inline", value: "Cart" } };
    expect(matchesDefinition(runOf({}), definitionOf({ title: "Other" }))).toBe(false);
    expect(matchesDefinition(runOf({}), definitionOf({ title: "${config.name} survives", configuration }))).toBe(true);
  });

  it("adds the steps that never ran, as meant but not applied", () => {
    const { outline } = map({ status: "halted", method_results: [result("a")] }, { method: [a, b] });
    expect(outline.injections).toMatchObject([
      { fault: "fault:a", attrs: { process: "sh" }, applied: true },
      { fault: "fault:b", applied: false, hits: [{ service: "svc:b" }] },
    ]);
  });
});

describe("the target", () => {
  const target = { system: "cart", environment: "staging" };
  const proxy = (upstream) => [action("hit", native("tumult-net", "inject_latency", { upstream }))];
  const configuration = { to: { type: "inline", value: "db:1" } };

  it.each([
    [{ method: proxy("db:1"), target }, {}, { service: "svc:db", via: "upstream" }],
    [
      { method: proxy("127.0.0.1:1"), target },
      {},
      { service: "svc:cart", via: "target.system", endpoint: "127.0.0.1:1" },
    ],
    [{ method: proxy("127.0.0.1:1") }, {}, { service: "svc:127.0.0.1" }],
    [{ method: proxy("${to}"), target }, {}, { service: "svc:cart" }],
    [{ method: proxy("${config.to}"), configuration }, {}, { service: "svc:db" }],
    [
      { method: proxy("${config.to}"), configuration },
      { variables: { "config.to": "queue" } },
      { service: "svc:queue" },
    ],
    [{ method: proxy("db:1"), target }, { service: "ledger" }, { service: "svc:ledger", via: "--service" }],
  ])("case %#", (defined, corrections, hit) => {
    expect(map({}, defined, corrections).outline.injections[0].hits).toMatchObject([hit]);
  });

  it("gives the environment: --env, then the journal's, then the definition's", () => {
    const ran = { target: { system: "cart", environment: "lab" } };
    const mappings = [map(ran, { target }, { environment: "prod" }), map(ran, { target }), map({}, { target })];
    expect(mappings.map(({ outline }) => outline.environment)).toEqual(["prod", "lab", "staging"]);
  });

  it("is kept for a run with no fault", () => {
    expect(mapRun(runOf({ target, method_results: [] })).outline.targets).toEqual([
      { service: "svc:cart", via: "target.system" },
    ]);
  });
});

describe("controls", () => {
  it("are 16 articles of 7 frameworks, each found by its own name", () => {
    expect([ARTICLES.length, FRAMEWORKS.length]).toEqual([16, 7]);
    expect(ARTICLES.map((article) => findArticle(article.framework, article.control_id))).toEqual(ARTICLES);
  });

  it.each([
    ["dora", "Article 25", "DORA/Art.25"],
    ["DORA", "DORA-Art25", "DORA/Art.25"],
    ["SOC 2", "cc7.5", "SOC2/CC7.5"],
    ["ISO27001", "Annex A 5.30", "ISO-27001/A.5.30"],
    ["PCI", "PCI-DSS Requirement 12.10.2", "PCI-DSS/Req.12.10.2"],
    ["NIS 2", "art21(2)(c)", "NIS2/Art.21(2)(c)"],
    ["Basel III", "Principle 4", "Basel-III/OpResPrinciple4"],
    ["Basel III", "BCBS 239 Principle 4", undefined],
    ["DORA", "Art. 2(5)", undefined],
    ["DORA", "rts1774.art26", undefined],
    ["GDPR", "Art. 25", undefined],
  ])("%s %s is %s", (framework, control, id) => {
    expect(findArticle(framework, control)?.id).toBe(id && `compliance:${id}`);
  });

  it("come from the regulatory block and from tags, and those that match nothing are reported", () => {
    const regulatory = { frameworks: ["DORA", "NIS2"], requirements: [{ id: "Art. 25" }, { id: "Art. 99" }] };
    expect(map({ regulatory }, { tags: ["SOC2:CC7.5", "team:cart", "DORA:Art.98"] })).toMatchObject({
      outline: { articles: ["compliance:DORA/Art.25", "compliance:SOC2/CC7.5"] },
      unmatched: ["Art. 99", "DORA:Art.98"],
    });
  });
});
