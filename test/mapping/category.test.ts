import { expect, it } from "vitest";
import { categoryOf } from "../../src/mapping/category.ts";
import { isCleanupAction } from "../../src/mapping/cleanup.ts";

it.each([
  ["tumult-net", "inject_latency", "latency"],
  ["tumult-net", "terminate_connections", "network"],
  ["tumult-network", "add-corruption", "network"],
  ["tumult-network", "delay-dns", "dns"],
  ["tumult-pumba", "netem-corrupt", "network"],
  ["tumult-pumba", "stress-container", "resource"],
  ["tumult-containers", "limit-memory", "resource"],
  ["tumult-db-postgres", "kill-connections", "outage"],
  ["tumult-db-postgres", "exhaust-connections", "resource"],
  ["tumult-db-redis", "flush-all", "data"],
  ["tumult-kafka", "partition-broker", "network"],
  ["tumult-timewarp", "skew-clock", "clock"],
  ["tumult-timewarp", "entropy-drain", "resource"],
  ["tumult-kubernetes", "drain_node", "outage"],
  ["litmus", "pod-network-loss", "network"],
  ["tumult-ssh", "execute", "other"],
])("%s::%s is a fault of the category %s", (name, action, category) => {
  expect([categoryOf(name, action), isCleanupAction(name, action)]).toEqual([category, false]);
});
