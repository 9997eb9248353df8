import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";

const HEAP = new URL("../../dist/server/heap.js", import.meta.url).href;

it("asks for a collection once the heap has grown, and lets the process end", () => {
  const script = `
    import { constants, PerformanceObserver } from "node:perf_hooks";
    import { setImmediate } from "node:timers/promises";
    import { limitHeapGrowth } from "${HEAP}";
    let asked = false;
    new PerformanceObserver((list) => {
      asked ||= list.getEntries().some(({ detail }) => detail.flags & constants.NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE);
    }).observe({ entryTypes: ["gc"] });
    limitHeapGrowth(new AbortController().signal);
    const kept = [];
    while (!asked && kept.length < 1_000) kept.push(await setImmediate(Array.from({ length: 5_000 }, (_, n) => ({ n }))));
    console.log(asked);`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" })).toBe("true\n");
});
