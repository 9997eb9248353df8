import { describe, expect, it } from "vitest";
import { bytesOf, fisAction, fisExperiment, outcome, read } from "./samples.ts";

it.each([1772528400, "1772528400.0", 1772528400000])("takes %j for a time since 1970", (startTime) => {
  expect(read(fisExperiment({ startTime }))).toEqual(read(fisExperiment()));
});

describe("AWS FIS", () => {
  const { actions } = fisExperiment().experiment;
  const assertion = (more) => ({ ...actions, check: fisAction("aws:cloudwatch:assert-alarm-state", "failed", more) });
  it.each([
    [{}, "completed passed aws-fis::aws:ecs:task-cpu-stress→db"],
    [{ stopConditions: [{ source: "none" }] }, "completed inconclusive"],
    [{ state: { status: "stopped", reason: "Experiment halted by stop condition." } }, "halted broke"],
    [{ state: { status: "stopped", reason: "Experiment stopped by user." } }, "interrupted inconclusive"],
    [{ state: { status: "failed" }, actions: assertion({ startAfter: ["burn"] }) }, "deviated broke"],
    [{ state: { status: "failed" }, actions: assertion({}) }, "aborted inconclusive"],
    [{ actions: { burn: fisAction("aws:ec2:stop-instances", "skipped") } }, "completed inconclusive"],
    [{ experimentOptions: { actionsMode: "skip-all" } }, "injected nothing"],
    [{ targets: { it: { resourceArns: ["arn:aws:rds:eu-west-1:111122223333:cluster:orders"] } } }, "→orders"],
    [{ targets: { it: { parameters: { selectorType: "labelSelector", selectorValue: "app=cart" } } } }, "→cart"],
  ])("reads %j", (given, expected) => expect(outcome(fisExperiment(given))).toContain(expected));

  it("reads what a shell loop prints, and keeps no account id", () => {
    const reading = read(["A", "B"].map((id) => bytesOf(fisExperiment({ id }))).join("\n"));
    expect(reading.runs.map(({ id }) => id)).toEqual(["A", "B"]);
    expect(JSON.stringify(reading)).not.toContain("111122223333");
  });
});
