import { describe, expect, it } from "vitest";
import { mapRun } from "../../src/mapping/map-run.ts";
import { list, meshFault, outcome, read, yaml } from "./samples.ts";

describe("Chaos Mesh", () => {
  const injected = { desiredPhase: "Run", record: { phase: "Injected" } };
  it.each([
    [{}, "completed inconclusive chaos-mesh::network-delay→db"],
    [{ record: { injectedCount: 0 } }, "failed inconclusive chaos-mesh::network-delay→db"],
    [injected, "NetworkChaos shop/slow-db is still running"],
    [{ ...injected, kind: "PodChaos", spec: { action: "pod-kill" } }, "completed inconclusive chaos-mesh::pod-kill→db"],
    [{ metadata: { annotations: { "experiment.chaos-mesh.org/pause": "true" } } }, "interrupted inconclusive"],
    [{ spec: { selector: { labelSelectors: { tier: "data" } } } }, "network-delay→db"],
    [{ spec: { target: { selector: { pods: { shop: ["cache-1"] } } } } }, "network-delay→db,cache"],
    [{ kind: "HTTPChaos", spec: { action: undefined, abort: true, target: "Request" } }, "http-abort→db"],
    [{ kind: "PodNetworkChaos" }, "is no fault"],
  ])("reads %j", (given, expected) => expect(outcome(meshFault(given))).toContain(expected));

  it("gives a Schedule's children one outline", () => {
    const child = (suffix) =>
      meshFault({
        metadata: { name: `nightly-${suffix}`, uid: suffix, labels: { "managed-by": "nightly" } },
        spec: { selector: {} },
        record: { id: `shop/db-7c9b6d4f58-${suffix}` },
      });
    const [one, other] = read([child("b7xq2"), child("r5kd8")].map(yaml).join("---\n")).runs.map(
      (run) => mapRun(run).outline,
    );
    expect(one.experiment).toBe("exp:shop/nightly");
    expect(other).toEqual(one);
  });

  it.each([
    [{ name: "loss-25pct-b7xq2", labels: { "managed-by": "loss-25pct" } }, "shop/loss-25pct"],
    [{ generateName: "loss-25pct-" }, "shop/loss-25pct"],
    [
      { labels: { "chaos-mesh.org/workflow": "drill-r5kd8", "chaos-mesh.org/controlled-by": "loss-25pct-b7xq2" } },
      "shop/drill/loss-25pct",
    ],
    [{ ownerReferences: [{ kind: "Schedule", name: "loss-25pct-b7xq2-r5kd8" }] }, "shop/loss-25pct"],
  ])("takes only the generated suffixes from %j", (metadata, title) => {
    expect(read(meshFault({ metadata })).runs[0].title).toBe(title);
  });

  it("takes no machine for a service", () => {
    const fault = meshFault({ kind: "PhysicalMachineChaos", spec: { selector: {} }, record: { id: "shop/rack-a" } });
    expect(outcome(fault)).toMatch(/→$/);
  });

  it("keeps the good objects of a list with a bad one", () => {
    const reading = read(list(meshFault({ metadata: { creationTimestamp: "03/04/2026" } }), meshFault()));
    expect(reading.runs).toHaveLength(1);
    expect(reading.refused).toEqual([expect.stringContaining("items[0].metadata.creationTimestamp must be a time")]);
  });
});
