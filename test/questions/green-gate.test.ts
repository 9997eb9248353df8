import fc from "fast-check";
import { expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import { NO_POLICY } from "../../src/model/policy.ts";
import { recommendations } from "../../src/questions/recommend.ts";
import { fails, Gate } from "../../src/state/gate/gate.ts";
import { runsInScope } from "../../src/state/scope.ts";
import { servicesInScope } from "../../src/state/service-state.ts";
import { keyOfRun } from "../../src/store/tables/runs.ts";
import { Graph } from "../../src/view/graph.ts";
import { RunLog } from "../../src/view/run-log.ts";
import { idOfRun } from "../../src/view/series.ts";

const DAY = 86_400_000_000_000n;
const TODAY = 200;
const SERVICES = ["a", "b", "c", "d"];
const service = fc.constantFrom(...SERVICES);
const category = fc.constantFrom("latency", "outage", "clock");
const environment = fc.constantFrom("production", "staging", undefined);
const some = (item) => fc.option(fc.uniqueArray(item, { minLength: 1, maxLength: 2 }), { nil: undefined, freq: 2 });
const maybe = (item) => fc.option(item, { nil: undefined, freq: 2 });

const fact = fc.record({
  hit: service,
  watch: service,
  category,
  environment,
  day: fc.integer({ min: 60, max: TODAY - 1 }),
  ms: fc.constantFrom(undefined, 10, 1000),
  result: fc.constantFrom("held", "held", "failed", "came back", "afterwards", "unchecked"),
  path: fc.constantFrom("/orders", "/orders", "/health"),
  version: fc.constantFrom("1", "2", undefined),
  recovery_s: fc.constantFrom(undefined, 5, 500),
  rollback: fc.constantFrom("succeeded", "succeeded", "succeeded", "failed"),
});

const estates = fc.record({
  needs: fc.uniqueArray(fc.tuple(service, service), { maxLength: 5, selector: String }),
  facts: fc.array(fact, { maxLength: 10, size: "max" }),
  rules: fc.array(
    fc.record({
      line: fc.constant(1),
      services: some(service),
      environment,
      categories: some(category),
      dependencies: some(category),
      max_age_days: maybe(fc.constant(30)),
      max_recovery_s: maybe(fc.constant(60)),
    }),
    { maxLength: 2 },
  ),
  environment,
  built: maybe(service),
});

const READINGS = {
  held: { during: true },
  failed: { during: false },
  "came back": { during: false, after: true },
  afterwards: { after: true },
  unchecked: {},
};

function runOf(
  { hit, watch, category, environment, day, ms, result, path, version, recovery_s, rollback, title },
  nth,
) {
  const named = (name) => [{ name, via: "record" }];
  return {
    tool: "manual",
    id: String(nth),
    title: title ?? `${watch} under ${category} on ${hit}`,
    status: result === "failed" ? "deviated" : "completed",
    started_at_ns: String(BigInt(day) * DAY + BigInt(nth)),
    duration_ms: 1,
    steps: [{ name: category, outcome: "succeeded", services: named(hit), category, size: ms && { latency_ms: ms } }],
    checks: Object.entries(READINGS[result]).map(([phase, passed]) => ({
      name: "works",
      phase,
      passed,
      sampled: result === "came back" || undefined,
      services: named(watch),
      provider: { type: "http", method: "GET", url: `http://${watch}${path}` },
    })),
    rollbacks: [{ name: "undo", outcome: rollback }],
    target: { environment },
    builds: version && Object.fromEntries(SERVICES.map((name) => [name, version])),
    recovery_s,
  };
}

function scopeOf({ needs, environment }, facts) {
  const groups = facts.map(runOf).map((run) => {
    const mapping = mapRun(run);
    return { digest: JSON.stringify(mapping.outline), outline: mapping.outline, keys: keyOfRun({ run, mapping }) };
  });
  const nodes = SERVICES.map((name) => ({
    id: `svc:${name}`,
    kind: "service",
    label: name,
    attrs: { declared: true },
  }));
  const edges = needs.map(([from, to]) => ({ src: `svc:${from}`, rel: "depends_on", dst: `svc:${to}`, attrs: {} }));
  const graph = new Graph(new RunLog().with(groups), { nodes, edges, meta: {} });
  return runsInScope(graph, { asOf: BigInt(TODAY + 1) * DAY, maxAgeDays: 90, environment });
}

/** What a team would record that followed a recommendation, and passed. */
function passFor({ service, category, watching = service, size, place, run }, facts) {
  const earlier = run ? facts[Number(idOfRun(run))] : { hit: service.slice(4), watch: watching.slice(4), category };
  const passing = { result: "held", path: "/orders", version: "2", recovery_s: 5, rollback: "succeeded" };
  return { ...earlier, ...passing, day: TODAY, ms: size?.latency_ms, environment: place?.environment };
}

it("clears every finding that a run can clear, once each recommendation that names one has passed", () => {
  const seen = new Set();
  const property = fc.property(estates, (estate) => {
    const policy = { ...NO_POLICY, rules: estate.rules };
    const builds = estate.built ? [{ service: `svc:${estate.built}`, version: "2" }] : [];
    const failing = (scoped) =>
      new Gate(scoped, policy, { builds })
        .findings(builds.length > 0 ? [builds[0].service] : servicesInScope(scoped), builds.length > 0)
        .filter((finding) => fails(finding) && finding.kind !== "rule");

    const before = scopeOf(estate, estate.facts);
    for (const { kind, onlyOnBuild } of failing(before)) seen.add(onlyOnBuild ? "build" : kind);
    const listed = [...recommendations(before, { plugins: [], problems: [] }, { policy, builds })];
    const named = listed.filter(({ finding }) => finding);
    expect(listed.slice(0, named.length)).toEqual(named);

    const after = scopeOf(estate, [...estate.facts, ...named.map((one) => passFor(one, estate.facts))]);
    expect(failing(after).map(({ kind, service, category }) => `${service} ${kind} ${category}`)).toEqual([]);
  });
  fc.assert(property, { seed: 27, numRuns: 300 });
  expect([...seen].sort()).toEqual([
    "broke",
    "build",
    "dependency",
    "no_recovery_time",
    "rollback_failed",
    "slow_recovery",
    "stale",
    "unchecked",
    "untested",
  ]);
});
