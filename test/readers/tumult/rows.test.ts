import { describe, expect, it } from "vitest";
import { mapRun } from "../../../src/mapping/map-run.ts";
import { matchesDefinition, withDefinition } from "../../../src/mapping/pairing.ts";
import { hasDefinition, runFromRows } from "../../../src/readers/tumult/rows.ts";
import { servicesAimedAt, servicesHit } from "../../../src/state/scope.ts";
import { action, experiment, read, shell, toon } from "../documents.ts";

const LATENCY = "fault:tumult-net::inject_latency";
const STOP = "fault:tumult-net::stop_proxy";
const KILL = "fault:tumult-pumba::kill-container";

const edge = (src, rel, dst) => ({ src, rel, dst, attrs: {} });
const injects = (...faults) => faults.map((fault) => edge("exp:Cart survives", "injects", fault));
const step = (name, status = "succeeded") => ({ name, activity_type: "action", status, phase: "method" });
const rows = (overrides) => ({
  id: "r1",
  title: "Cart survives",
  status: "completed",
  started_at_ns: "1783400000000000123",
  duration_ms: 5,
  hypothesis_after_met: true,
  activities: [step("hit")],
  edges: [],
  attrs: {},
  ...overrides,
});
const outlineOf = (overrides) => mapRun(runFromRows(rows(overrides))).outline;

it("keeps Tumult's ids, less clean-up and credentials", () => {
  const stored = {
    activities: [step("slow"), step("tidy")],
    edges: [
      ...injects(STOP, LATENCY),
      edge(LATENCY, "observed_on", "svc:u:pw@db"),
      edge("exp:Cart survives", "maps_to_compliance", "compliance:DORA/Art.25"),
    ],
    attrs: { "run:r1": { target_system: "cart", target_environment: "prod" } },
  };
  expect(hasDefinition(rows(stored))).toBe(true);
  expect(outlineOf(stored)).toMatchObject({
    verdict: "passed",
    environment: "prod",
    articles: ["compliance:DORA/Art.25"],
    injections: [{ fault: LATENCY, applied: true, category: "latency", hits: [{ service: "svc:db" }] }],
  });
});

it.each([
  ["before Tumult had a graph", {}],
  ["from a journal alone", { edges: injects("fault:hit"), attrs: { "fault:hit": { activity: "hit" } } }],
])("gives faults by step name for a run stored %s, and takes a definition", (_name, stored) => {
  expect(hasDefinition(rows(stored))).toBe(false);
  expect(outlineOf(stored).injections).toMatchObject([{ fault: "fault:hit", attrs: { activity: "hit" }, hits: [] }]);

  const [definition] = read(toon(experiment({ method: [action("hit", shell("docker pause db"))] }))).definitions;
  const run = runFromRows(rows(stored));
  expect(matchesDefinition(run, definition)).toBe(true);
  expect(mapRun(withDefinition(run, definition)).outline.injections[0].hits).toMatchObject([{ service: "svc:db" }]);
});

it("blames the fault that Tumult blamed", () => {
  const outline = outlineOf({
    status: "failed",
    activities: [step("a"), step("b", "failed")],
    edges: [...injects(LATENCY, KILL), edge("dev:r1", "caused_by", LATENCY)],
  });
  expect(outline.causes).toEqual([{ fault: LATENCY, basis: "action_failed" }]);
  expect(outline.injections.filter(({ applied }) => applied)).toMatchObject([{ fault: KILL }]);
});

it("takes the step that a guard cut off as applied", () => {
  const attrs = { "dev:r1": { halt: { guard_name: "errors" } } };
  expect(
    outlineOf({ status: "halted", activities: [step("a", "failed")], edges: injects(LATENCY, STOP), attrs }),
  ).toMatchObject({
    verdict: "broke",
    guard: "errors",
    causes: [{ fault: LATENCY, basis: "sole_fault" }],
  });
});

describe("a fault with two services", () => {
  const edges = [...injects(LATENCY), edge(LATENCY, "observed_on", "svc:api"), edge(LATENCY, "observed_on", "svc:db")];

  it.each([
    ["halted", [step("a")], []],
    ["failed", [step("a"), step("b", "failed")], []],
    ["completed", [step("a"), step("b", "skipped")], []],
    ["halted", [step("a"), step("b")], ["svc:api", "svc:db"]],
    ["deviated", [], ["svc:api", "svc:db"]],
  ])("hits them only if enough steps were applied: case %#", (status, activities, hit) => {
    const outline = outlineOf({ status, activities, edges });
    expect(servicesHit(outline)).toEqual(hit);
    expect(servicesAimedAt(outline)).toEqual(["svc:api", "svc:db"]);
  });
});

it.each([
  ["halted", [], LATENCY, "broke", "sole_fault"],
  ["halted", ["slow"], LATENCY, "broke", "sole_fault"],
  ["failed", ["slow"], LATENCY, "inconclusive", "action_failed"],
  ["failed", ["pause"], "fault:pause", "inconclusive", "action_failed"],
])("reads a run that %s, failing %j, from the graph tables alone", (status, failing_actions, fault, verdict, basis) => {
  const outline = outlineOf({
    status,
    activities: [],
    hypothesis_after_met: undefined,
    edges: [...injects(LATENCY, KILL, "fault:pause"), edge("dev:r1", "caused_by", fault)],
    attrs: { "dev:r1": { failing_actions } },
  });
  expect(outline).toMatchObject({
    verdict,
    causes: [{ fault, basis }],
    failing_actions: status === "failed" ? failing_actions : [],
  });
});

it.each([
  ["an unknown status", { status: "exploded" }],
  ["no check", { hypothesis_after_met: undefined, hypothesis_before_met: true }],
  ["an abort", { status: "aborted", activities: [], edges: injects(LATENCY) }],
  ["a halt after one of two faults, unknown which", { status: "halted", edges: injects(LATENCY, KILL) }],
])("is inconclusive with %s", (_name, stored) => {
  expect(outlineOf(stored).verdict).toBe("inconclusive");
});
