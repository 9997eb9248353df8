import { encode } from "@toon-format/toon";
import { readDocument } from "../../src/readers/registry.ts";

// Builders of small journals and experiments in each tool's own layout.

export const START = 1783400000000000123n;
export const at = (ms) => String(START + BigInt(ms) * 1_000_000n);

export function result(name, overrides = {}) {
  return { name, activity_type: "action", status: "succeeded", started_at_ns: at(10), duration_ms: 5, ...overrides };
}

export function probeResult(name, overrides = {}) {
  return result(name, { activity_type: "probe", started_at_ns: at(100), ...overrides });
}

export function hypothesis(met, output = met ? "ok" : "down") {
  return {
    title: "Healthy",
    met,
    probe_results: [probeResult("health", { status: met ? "succeeded" : "failed", output })],
  };
}

export function journal(overrides = {}) {
  return {
    experiment_title: "Cart survives",
    experiment_id: "run-1",
    status: "completed",
    started_at_ns: at(0),
    ended_at_ns: at(2000),
    duration_ms: 2000,
    steady_state_before: hypothesis(true),
    steady_state_after: hypothesis(true),
    method_results: [result("hit")],
    rollback_results: [],
    ...overrides,
  };
}

export const shell = (line) => ({ type: "process", path: "sh", arguments: ["-c", line] });
export const native = (plugin, name, input = {}) => ({ type: "native", plugin, function: name, arguments: input });
export const action = (name, provider, more = {}) => ({ name, activity_type: "action", provider, ...more });
export const probe = (name, more = {}) => ({ name, activity_type: "probe", provider: shell("true"), ...more });

export function experiment(overrides = {}) {
  return { title: "Cart survives", method: [action("hit", shell("docker pause db"))], ...overrides };
}

const bareNanoseconds = (text) => text.replace(/"(-?\d{19,})"/g, "$1");
export const toon = (document) => bareNanoseconds(encode(document));
export const json = (document) => bareNanoseconds(JSON.stringify(document, null, 2));
export const read = (content) => readDocument(typeof content === "string" ? Buffer.from(content) : content);

export const python = (func, input = {}) => ({ type: "python", module: "shop.actions", func, arguments: input });
export const toolkitAction = (name, provider) => ({ type: "action", name, provider });
export const HEALTH = {
  type: "probe",
  name: "health",
  tolerance: 200,
  provider: { type: "http", url: "http://cart/" },
};

export function toolkitResult(activity, overrides = {}) {
  return { activity, status: "succeeded", start: "2026-07-04T09:30:01", end: "2026-07-04T09:30:02", ...overrides };
}

export function steadyState(met, overrides = {}) {
  const output = { status: met ? 200 : 503, headers: {}, body: "" };
  return { steady_state_met: met, probes: [toolkitResult(HEALTH, { tolerance_met: met, output, ...overrides })] };
}

export function toolkitJournal({ plan = {}, ...overrides } = {}) {
  const method = plan.method ?? [toolkitAction("hit", python("add_latency", { service: "cart" }))];
  return {
    "chaoslib-version": "1.45.0",
    node: "runner",
    experiment: { title: "Cart survives", method, ...plan },
    start: "2026-07-04T09:30:00.000123",
    end: "2026-07-04T09:30:05.000123",
    status: "completed",
    deviated: false,
    steady_states: { before: steadyState(true), after: steadyState(true), during: [] },
    run: method.map((activity) => toolkitResult(activity)),
    rollbacks: [],
    ...overrides,
  };
}
