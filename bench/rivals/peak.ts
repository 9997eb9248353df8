import { writeSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

// Preloaded into a process, this prints its peak memory as it exits.
if (isMainThread) process.on("exit", () => writeSync(2, `peak kB: ${process.resourceUsage().maxRSS}\n`));
