import { expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import { runKey } from "../../src/model/run-key.ts";
import { reasonForState } from "../../src/present/service-state.ts";
import { proofsOf, stateOfPair } from "../../src/state/proofs.ts";
import { judgedFaults, shortfallOf } from "../../src/state/repeats.ts";
import { stateOfService } from "../../src/state/service-state.ts";
import { Graph } from "../../src/view/graph.ts";
import { RunLog } from "../../src/view/run-log.ts";
import { DAY, scopeOn } from "./random-history.ts";

const fault = (name, category, size?, service = "ledger") => ({
  name,
  outcome: "succeeded",
  category,
  size,
  services: service ? [{ name: service, via: "record" }] : [],
});
const delay = (latency_ms) => fault("delay", "network", { latency_ms });
const kill = (size) => fault("kill", "outage", size);
const loss = fault("loss", "network", { percent: 1 });
const hog = fault("hog", "resource", { percent: 10 });

function outlineOf(steps, passed, check = "up") {
  return mapRun({
    tool: "manual",
    id: "r",
    title: "Drill",
    status: passed ? "completed" : "deviated",
    started_at_ns: "1",
    duration_ms: 1,
    steps,
    checks: [{ name: check, phase: "during", passed, services: [{ name: "payments", via: "record" }] }],
    rollbacks: [],
  }).outline;
}

function after(...outlines) {
  const series = outlines.map((outline, at) => ({
    digest: `${at}`,
    outline,
    keys: runKey(BigInt(at + 1) * DAY, `r${at}`),
  }));
  const scoped = scopeOn(new Graph(new RunLog().with(series), { nodes: [], edges: [], meta: {} }), 5);
  const [hit, watched] = ["svc:ledger", "svc:payments"].map((id) => stateOfService(scoped, id));
  return {
    states: [hit.state, watched.state, stateOfPair(proofsOf(scoped, "svc:payments", "svc:ledger"))],
    reason: reasonForState(scoped, watched),
  };
}

it.each([
  ["drops one of two faults", [delay(2000), hog], [hog], "did not repeat 'delay' on ledger (2,000 ms)"],
  ["shrinks the delay beside a loss", [delay(2000), loss], [delay(1), loss], "holds at 1 ms, broke at 2,000 ms"],
  ["shrinks the delay beside a fault of no size", [delay(2000)], [delay(1), fault("cut", "network")], "holds at 1 ms"],
  ["swaps a delay for a loss", [delay(2000)], [loss], "mark the experiment retired"],
  ["drops one of two faults of a category", [hog, fault("leak", "resource")], [hog], "did not repeat 'leak'"],
  ["swaps a loss for a delay", [loss], [delay(2000)], "did not repeat 'loss'"],
  ["kills one pod after all", [kill({ percent: 100 })], [kill({ count: 1 })], "holds at 1 at once, broke at 100%"],
  [
    "moves one fault elsewhere",
    [delay(2000), hog],
    [fault("delay", "network", { latency_ms: 2000 }, "db"), hog],
    "did not repeat",
  ],
])("keeps a break open when the pass %s", (_, broken, pass, words) => {
  const { states, reason } = after(outlineOf(broken, false), outlineOf(pass, true));
  expect(states).toEqual(["broke", "broke", expect.stringMatching(/broke|suspected/)]);
  expect(reason).toContain(words);
});

it.each([
  ["repeats both faults in another order", [delay(2000), loss], [loss, delay(3000)]],
  ["renames the step", [delay(2000)], [fault("step 1", "network", { latency_ms: 2000 })]],
  ["keeps only the top of a ramp", [delay(200), delay(2000)], [delay(2000)]],
  ["states no size", [delay(2000)], [fault("delay", "network")]],
  ["kills all pods after one", [kill({ count: 1 })], [kill({ percent: 100 })]],
  ["gives a share after a count, which cannot be compared", [kill({ count: 5 })], [kill({ percent: 10 })]],
])("clears a break when the pass %s", (_, broken, pass) => {
  expect(after(outlineOf(broken, false), outlineOf(pass, true)).states).toEqual(["passed", "untested", "survived"]);
});

it("keeps the proof broke, like the service, when the failed check is renamed", () => {
  const { states } = after(outlineOf([loss], false), outlineOf([loss], true, "renamed"));
  expect(states).toEqual(["passed", "broke", "broke"]);
});

it.each([
  ["an unknown category", [fault("step 1", "other"), hog], [delay(5), hog], {}],
  ["a category guessed from a name", [fault("degrade", "dns", undefined, "")], [delay(5)], {}],
  ["a step that may be no fault", [fault("step 1", "other", undefined, ""), hog], [hog], {}],
  ["an earlier release's category", [fault("delay", "outage")], [delay(5)], { checks: undefined }],
  ["a fault that was not its cause", [hog, loss], [hog], { causes: [{ fault: "fault:hog", basis: "sole_fault" }] }],
])("does not hold a break open for %s", (_, broken, pass, changes) => {
  expect(shortfallOf(judgedFaults(outlineOf(pass, true)), { ...outlineOf(broken, false), ...changes })).toBeUndefined();
});
