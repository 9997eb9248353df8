import { expect, it } from "vitest";
import { injectionsOf, mapMethod, plugin } from "../mapped.ts";

const netem = (rule) => `docker exec cart tc qdisc add dev eth0 root netem ${rule}`;
const toxic = (input) => ({
  type: "http",
  method: "POST",
  url: "http://proxy:8474/proxies/db/toxics",
  arguments: input,
});

it.each([
  [netem("delay 2s 50ms"), { latency_ms: 2000 }],
  [netem("delay 200000"), { latency_ms: 200 }],
  [netem("delay 0ms loss 7.5%"), { percent: 7.5 }],
  [netem("delay 0ms 40ms"), undefined],
  ["pumba netem -d 1m delay -t 300 -j 20 cart", { latency_ms: 300, duration_s: 60 }],
  ["pumba netem --duration 8s loss --percent 30 cart", { percent: 30, duration_s: 8 }],
  ["toxiproxy-cli toxic add -t latency -a latency=900 --toxicity 0.5 db", { latency_ms: 900, percent: 50 }],
  [toxic({ type: "latency", attributes: { latency: 250 } }), { latency_ms: 250 }],
  ["stress-ng --cpu 2 --cpu-load 80 --timeout 2m", { percent: 80, count: 2, duration_s: 120 }],
  ["stress-ng --cpu 0 --timeout 0", undefined],
  ["timeout 20 stress --cpu 4", { count: 4, duration_s: 20 }],
  ["timeout 20 docker stop db", undefined],
  [plugin("tumult-net", "inject_latency", { delay_ms: 800 }), { latency_ms: 800 }],
  [plugin("tumult-net", "start_proxy", { delay_ms: 0, rate_bps: 100 }), undefined],
  [plugin("tumult-net", "terminate_connections", { probability: 0.07 }), { percent: 7 }],
  [plugin("chaosistio", "add_delay_fault", { fixed_delay: "1.5s", percentage: 20 }), { latency_ms: 1500, percent: 20 }],
  [plugin("chaosk8s.pod.actions", "terminate_pods", { qty: 2 }), { count: 2 }],
  [plugin("chaosk8s.pod.actions", "terminate_pods", { qty: 50, mode: "percentage" }), { percent: 50 }],
  [plugin("shop", "add_latency", { delay: 2 }), undefined],
])("%j has the size %j", (provider, size) => {
  const [injection] = injectionsOf([provider]);
  expect([injection.size, injection.applied]).toEqual([size, true]);
});

it("resolves variables", () => {
  expect(injectionsOf([netem("delay ${ms}ms")], { configuration: { ms: 40 } })[0].size).toEqual({ latency_ms: 40 });
});

it.each([
  [netem("delay 0ms"), /latency_ms = 0/],
  [netem("loss 0%"), /percent = 0/],
  [toxic({ type: "latency", toxicity: 0, attributes: { latency: 250 } }), /percent = 0/],
  [plugin("tumult-net", "throttle_bandwidth", { rate_bps: 0 }), /size is zero/],
  [plugin("chaosk8s.pod.actions", "terminate_pods", { qty: 0 }), /count = 0/],
  ["kubectl drain n1 --dry-run=server", /dry run/],
  [plugin("chaosaws.ec2.actions", "stop_instances", { dry_run: true }), /dry run/],
])("%j is not applied", (provider, why) => {
  expect(mapMethod([{ provider }])).toMatchObject({
    outline: { verdict: "inconclusive", reason: "the fault hit nothing", injections: [{ applied: false }] },
    reason: expect.stringMatching(why),
  });
});
