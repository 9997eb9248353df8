import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";

const HEAP = new URL("../../dist/cli/heap.js", import.meta.url).href;

it("goes on where Node forbids the inspector", () => {
  const permission = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission";
  const script = `
    import { setImmediate } from "node:timers/promises";
    import { limitHeapGrowth } from "${HEAP}";
    limitHeapGrowth(64);
    const kept = [];
    while (kept.length < 800) kept.push(await setImmediate(Array.from({ length: 5_000 }, (_, n) => ({ n }))));
    console.log("alive");`;
  const flags = [permission, "--allow-fs-read=*", "--no-warnings", "--input-type=module"];
  expect(execFileSync(process.execPath, [...flags, "-e", script], { encoding: "utf8" })).toBe("alive\n");
});
