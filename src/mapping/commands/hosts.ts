import type { Category } from "../../model/run.ts";
import { isLoopback, serviceCalled, withPort } from "../services/address.ts";
import { effectsOfSignal, fault, type Program, runInside, type StepEffects } from "./effects.ts";
import { flags, leadingOptions, parseOptions } from "./options.ts";

const SSH = flags("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w");
const SYSTEMCTL = flags("-H --host -M --machine -s --signal --kill-whom --kill-who -t --type -p --property");
/** Rules that name a workload on the host, which says more than the host's own name. */
const WORKLOAD_RULES = new Set(["docker", "compose", "pumba", "kubectl", "pod", "label_selector", "systemctl"]);

const ssh: Program = (args, inspect) => {
  const before = leadingOptions(args, SSH);
  const [destination, ...others] = before.rest;
  const after = leadingOptions(others, SSH);
  const host = withPort(serviceCalled(destination, "ssh"), before.values("-p")[0] ?? after.values("-p")[0]);
  const remote = inspect(after.rest.join(" "));
  const workloads = remote.services.filter((service) => WORKLOAD_RULES.has(service.via) && !isLoopback(service));
  return runInside(workloads.length > 0 ? workloads : host, remote);
};

function manageUnits(verb: string, units: readonly string[], signal?: string): StepEffects {
  const services = units.flatMap((unit) =>
    serviceCalled(unit.replace(/(?:@.*)?\.(?:service|socket)$|@.*/, ""), "systemctl"),
  );
  if (verb === "kill") return effectsOfSignal(signal, services);
  if (verb === "thaw" || verb === "unmask") return { effect: "undo", services };
  if (verb === "start") return { effect: "start", services };
  if (/^(?:status|show|is-)/.test(verb)) return { effect: "read", services };
  return fault(services, /^(?:stop|restart|freeze|mask|disable|reboot|poweroff)$/.test(verb) ? "outage" : undefined);
}

const systemctl: Program = (args) => {
  const options = parseOptions(args, SYSTEMCTL);
  const [verb = "", ...units] = options.operands;
  return manageUnits(verb, units, options.values("-s", "--signal")[0]);
};

const kill: Program = (args) => {
  const signal = /(?:^| )(?:-s |--signal[= ]|-)(\w+)/g;
  const signals = Array.from(args.join(" ").matchAll(signal), ([, name]) => effectsOfSignal(name, []));
  return signals.find((effects) => effects.effect === "undo") ?? fault([], "outage");
};

const tc: Program = (args) => {
  if (args.includes("del") || args.includes("delete")) return { effect: "undo", services: [] };
  if (args.includes("show")) return { effect: "read", services: [] };
  return fault([], args.includes("delay") ? "latency" : "network");
};

const iptables: Program = (args) => {
  const blocks = args.includes("DROP") || args.includes("REJECT");
  // Deleting a rule that accepts is a fault.
  if (args.some((arg) => /^(?:-F|--flush)$/.test(arg) || (blocks && /^(?:-D|--delete)$/.test(arg)))) {
    return { effect: "undo", services: [] };
  }
  const options = parseOptions(args, flags("-d --destination -s --source --dport"));
  const peers = options.values("-d", "--destination", "-s", "--source").filter((peer) => !/\/(?!32$)/.test(peer));
  const port = options.values("--dport")[0];
  return fault(
    withPort(
      peers.flatMap((peer) => serviceCalled(peer, "iptables")),
      port,
    ),
    port === "53" ? "dns" : "network",
  );
};

const date: Program = (args) =>
  args.some((arg) => /^(?:-s|--set)/.test(arg)) ? fault([], "clock") : { effect: "none", services: [] };

function always(category: Category, ...names: readonly string[]): Record<string, Program> {
  return Object.fromEntries(names.map((name) => [name, () => fault([], category)]));
}

export const HOST_PROGRAMS: Readonly<Record<string, Program>> = {
  ssh,
  systemctl,
  service: ([unit = "", verb = ""]) => manageUnits(verb, [unit]),
  kill,
  pkill: kill,
  killall: kill,
  tc,
  iptables,
  ip6tables: iptables,
  date,
  ...always("resource", "stress", "stress-ng", "fallocate", "dd", "fio", "cpulimit"),
  ...always("outage", "reboot", "shutdown", "poweroff"),
  ...always("clock", "faketime", "timedatectl"),
};
