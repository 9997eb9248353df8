import { readFileSync, writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

/** On Linux `maxRSS` starts at the size of the parent, and the benchmark is often larger than what it measures. */
function peakKb(): number {
  if (process.platform !== "linux") return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]);
}

// Preloaded into a process, this prints its peak memory as it exits.
if (isMainThread) process.on("exit", () => writeSync(2, `peak kB: ${peakKb()}\n`));
