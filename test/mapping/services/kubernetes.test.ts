import { expect, it } from "vitest";
import { workloadOfPod } from "../../../src/mapping/services/kubernetes.ts";

it.each([
  ["agent-x7k2p", "agent"],
  ["report-28391040-x7k2p", "report"],
  ["nginx-https", "nginx-https"],
  ["order-cache", "order-cache"],
])("the pod %s belongs to %s", (pod, workload) => {
  expect(workloadOfPod(pod)).toBe(workload);
});
