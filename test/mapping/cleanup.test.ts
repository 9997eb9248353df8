import { describe, expect, it } from "vitest";
import { shell, toolkitAction } from "../readers/documents.ts";
import { injectionsOf, plugin } from "./mapped.ts";

describe("clean-up", () => {
  const faultsOf = (providers, plan) => injectionsOf(providers, plan).map(({ fault }) => fault.slice(6));

  it.each(
    `unpause-container start-primary partition-broker-rollback k6-stop reset-tc block-dns-rollback resume-process
    stop-entropy-drain restore-clock uncordon_node delete_network_policy aws_fis_stop_experiment azure_chaos_cancel
    network_blackhole_rollback stop_proxy clear_fault`.split(/\s+/),
  )("includes the action %s", (action) => {
    expect(faultsOf([plugin("acme", action)])).toEqual([]);
  });

  it.each([
    "docker unpause db 2>/dev/null || true",
    "docker kill -s SIGCONT db && echo done",
    "kill -CONT $(pgrep db)",
    "docker start db",
    "ssh edge sudo tc qdisc del dev eth0 root",
    "iptables -D INPUT -j DROP",
    "kubectl uncordon n1",
    "toxiproxy-cli toxic remove -n slow db",
  ])("includes %s", (line) => {
    expect(faultsOf(["docker stop db", line])).toEqual(["s0"]);
  });

  it.each(["docker start hog", "docker unpause db; ./script.sh", "iptables -D INPUT -j ACCEPT", "./restore.sh"])(
    "leaves %s a fault, being in doubt",
    (line) => {
      expect(faultsOf(["docker stop db", line])).toEqual(["s0", "s1"]);
    },
  );

  it.each([
    [["./a.sh", "./b.sh"], "./b.sh", ["s0"]],
    [["docker restart db"], "docker restart db", ["s0"]],
    [["./a.sh", "MODE=on ./b.sh", "MODE=off ./b.sh"], "MODE=off ./b.sh", ["s0", "s1"]],
  ])("of %j with the rollback %s leaves %j", (method, rollback, faults) => {
    expect(faultsOf(method, { rollbacks: [toolkitAction("undo", shell(rollback))] })).toEqual(faults);
  });
});
