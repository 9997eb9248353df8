import { wordsOf } from "../model/action-names.ts";
import type { Category } from "../model/run.ts";

/** The first rule that finds a word wins. A verb that takes something down comes first: `kill-dns-pod` is an outage. */
const RULES: readonly (readonly [Category, RegExp])[] = [
  ["outage", /^(?:kill|stop|pause|terminate|restart|reboot|suspend|crash|freeze)\b/],
  ["dns", /\b(?:dns|resolv|nxdomain)\b/],
  ["clock", /\b(?:clock|skew|ntp|ttl|faketime|timechaos|time (?:travel|shift|offset|chaos))\b/],
  ["latency", /\b(?:latency|delay|delayed|slow|slowdown|lag|jitter)\b/],
  [
    "resource",
    /\b(?:cpu|memory|mem|ram|stress|stresschaos|disk|io|iochaos|fill|exhaust|hog|burn|oom|pressure|entropy|concurrency)\b/,
  ],
  [
    "network",
    /\b(?:packets?|partition|blackhole|netem|bandwidth|iptables|network|networkchaos|fragment|disconnect|isolate|ingress|egress|slicer|reset peer|toxic)\b/,
  ],
  [
    "data",
    /\b(?:flush|flushall|flushdb|corrupt|corruption|truncate|wipe|lock table|(?:drop|delete) (?:keys?|table|database|data))\b/,
  ],
  [
    "outage",
    /\b(?:kill|stop|pause|terminate|delete|restart|reboot|shutdown|drain|cordon|scale|failover|promote|suspend|crash|evict|unavailable|outages?|down|lose|failure|disruption|deregister|detach|block clients|abort)\b/,
  ],
];

/** Plugins whose every action is of one category, unless it is a delay or about DNS. */
const NETWORK_PLUGIN = /^tumult-net(?:work)?$|toxi/;

/** The category that a name speaks of, if any. */
export function categoryIn(name: string): Category | undefined {
  const words = wordsOf(name);
  return RULES.find(([, rule]) => rule.test(words))?.[0];
}

export function categoryOf(plugin: string, action: string): Category {
  const category = categoryIn(action);
  if (NETWORK_PLUGIN.test(plugin)) return category === "latency" || category === "dns" ? category : "network";
  return category ?? categoryIn(plugin) ?? "other";
}
