import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../support/scratch.ts";

it.skipIf(process.platform === "win32")("keeps the old report when there is room for only part of the new one", () => {
  const folder = scratch({ "report.html": "old" });
  // With its signal ignored, a limit on file size cuts a write short just as a full disk does.
  const script = `
    process.on("SIGXFSZ", () => {});
    const { writeReportFile } = await import("${new URL("../../dist/report/write.js", import.meta.url)}");
    await writeReportFile("report.html", "x".repeat(100_000)).catch(({ message }) => console.log(message));`;
  const args = ["-c", 'ulimit -f 8; exec "$0" --input-type=module -e "$1"', process.execPath, script];
  expect(execFileSync("sh", args, { cwd: folder, encoding: "utf8" })).toMatch(/^Cannot write report\.html/);
  expect(readdirSync(folder)).toEqual(["report.html"]);
  expect(readFileSync(join(folder, "report.html"), "utf8")).toBe("old");
});
