import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { action, drill, later, net, probe, stage } from "./support.ts";

const ends = { listen: "127.0.0.1:1", upstream: "127.0.0.1:2" };

it.each([
  [
    { load: { tool: "k6" }, controls: [{ name: "c" }] },
    /does not run load, controls\. Run it with `tumult run`.*ingest/,
  ],
  [{ nfr: [{ id: "p99" }] }, /does not run objectives/],
  [{ rto_target_s: 5 }, /does not run objectives/],
  [later({ type: "native", plugin: "tumult-ssh", function: "execute" }), /method\[1\].*tumult-ssh\. Run it with/],
  [later(net("add_latency", ends)), /no function add_latency. It has inject_latency/],
  [later(net("inject_latency", { ...ends, delay: 5 })), /method\[1\].*"delay"/],
  [later(net("corrupt_bytes", { ...ends, probability: 2 })), /probability/],
  [later(net("start_proxy", { ...ends, upstream: ends.listen })), /must differ/],
  [later(net("start_proxy", { listen: "nowhere" })), /listen: must be host:port; upstream: is missing/],
  [later({ type: "http", url: "x" }), /method\[1\]\.provider\.type/],
  [{ rollback: [] }, /"rollback"/],
  [{ method: [] }, /method: needs at least one step/],
  [{ guards: [{ name: "g", probe: action("p", "true") }] }, /guards\[0\]\.probe: must be a probe with a tolerance/],
  [{ rollbacks: [{ ...probe("p", "true"), tolerance: { type: "regex", pattern: "(" } }] }, /rollbacks\[0\].*pattern/],
  [{ configuration: { a: { type: "env", key: "CHAOSGRAPH_UNSET" } } }, /config\.a.*CHAOSGRAPH_UNSET is not set/],
  [{ secrets: { a: { b: { type: "file", path: "absent" } } } }, /secrets\.a\.b.*no such file/],
  [{ secrets: { a: { b: { type: "file", path: "../outside" } } } }, /outside the root/],
  [{ configuration: { a: { type: "inline", value: "1" } }, title: "${x} ${y}" }, /no value for \$\{x\}, \$\{y\}/],
])("refuses %j before the first step", async (changes, message) => {
  const { run, folder } = stage(drill({ method: [action("first", "touch ran")], ...changes }));
  await expect(run()).rejects.toThrow(new RegExp(`^drill\\.json: .*${message.source}`));
  expect(readdirSync(folder)).toEqual(["drill.json"]);
});
