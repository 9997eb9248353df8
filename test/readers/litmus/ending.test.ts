import { expect, it } from "vitest";
import {
  litmusEngine as engine,
  list,
  outcome,
  probe,
  read,
  reasonIn,
  litmusResult as result,
  watched,
} from "../samples.ts";

const error = (errorCode, phase, reason, target = "") => ({
  verdict: "Error",
  probes: [probe("N/A")],
  errorOutput: { errorCode: "GENERIC_ERROR", reason: JSON.stringify([{ errorCode, phase, reason, target }]) },
});
const ofProbe = (kind, reason, phase = "ChaosInject") =>
  error(`${kind}_PROBE_ERROR`, phase, reason, "{name: db-answers}");
const unwell = (phase, reason = "container is not running") => error("STATUS_CHECKS_ERROR", phase, reason);
const older = (failStep) => ({ verdict: "Fail", probes: [], failStep });
const failedWith = (description) => ({
  verdict: "Fail",
  probes: [{ ...probe(), status: { verdict: "Failed", description } }],
});
const both = ({ experiment, ...given }, spec) =>
  list(engine({ experiment, ...spec }), result({ experiment, ...given }));
const hog = { experiment: "pod-cpu-hog" };

it.each([
  ["a refused probe", ofProbe("HTTP", "dial tcp: connection refused"), "deviated broke"],
  ["one refused beforehand", ofProbe("HTTP", "connection refused", "PreChaos"), "aborted inconclusive"],
  ["a command that fails", ofProbe("CMD", "exit status 7"), "deviated broke"],
  ["a mistyped URL", ofProbe("HTTP", "unsupported protocol scheme"), "failed inconclusive"],
  ["a missing program", ofProbe("CMD", "exit status 127"), "failed inconclusive"],
  ["a missing program, reported as a miss", failedWith("sh: curl: command not found"), "failed inconclusive"],
  ["an answer of not found", failedWith("Actual code: 404 not found"), "deviated broke"],
  ["Prometheus being down", ofProbe("PROM", "connection refused"), "failed inconclusive"],
  ["pods that never return", unwell("ChaosInject"), "deviated broke"],
  ["a helper that never starts", { ...hog, ...unwell("ChaosInject", "helper pod is Pending") }, "failed inconclusive"],
  ["2.x's pods that never return", older("[chaos]: Failed in chaoslib, err: not in running state"), "deviated broke"],
  ["2.x's health check afterwards", older("[post-chaos]: Failed to verify that the AUT is running"), "deviated broke"],
  [
    "2.x's health check beforehand",
    older("[pre-chaos]: Failed to verify that the AUT is running"),
    "aborted inconclusive",
  ],
  ["2.x's own trouble afterwards", older("[post-chaos]: Failed to delete the job"), "failed inconclusive"],
  ["a stop before any target", { verdict: "Stopped", probes: [probe("Failed")], targets: [] }, "aborted inconclusive"],
  ["a pass that deleted nothing", { targets: [] }, "completed inconclusive"],
  ["a load test", { experiment: "k6-loadgen" }, "completed inconclusive"],
])("reads %s", (_name, given, expected) => expect(outcome(both(given)).split(" litmus")[0]).toBe(expected));

it("names the probe that is broken", () => {
  expect(reasonIn(both(failedWith("curl: command not found")))).toBe(
    "probe 'db-answers' is itself broken: curl: command not found",
  );
});

it("lets the health check watch the application, if there is one", () => {
  const drain = { experiment: "node-drain", probes: [], targets: [{ kind: "node", name: "worker" }] };
  expect(watched(both(drain, { defaultHealthCheck: true }))).toEqual(["default health check held after→db"]);
  expect(watched(both({ ...drain, ...unwell("PostChaos") }))).toEqual(["default health check failed after→db"]);
  expect(watched(both(drain, { defaultHealthCheck: true, appinfo: { appns: "shop" } }))).toEqual([]);
});

it("lists in a pass the check that pods which never returned had failed", () => {
  expect(watched(both(unwell("ChaosInject")))).toEqual(["pods run again failed after→db"]);
  expect(watched(both({}))).toContain("pods run again held after→db");
});

it("says what a pass without a check lacks", () => {
  const reasonOf = (spec) => read(both({ probes: [] }, spec)).runs[0].reason;
  expect(reasonOf({})).toContain("Add a Continuous or EOT probe");
  expect(reasonOf({ defaultHealthCheck: true, appinfo: {} })).toContain("an application in `appinfo`");
  expect(reasonOf({ defaultHealthCheck: true })).toBeUndefined();
});
