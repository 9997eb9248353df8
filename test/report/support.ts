import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { chaosgraph } from "../support/command.ts";

export async function report({ folder, store }, out: string, ...flags: string[]) {
  const { code, stdout, stderr } = await chaosgraph(folder, ["report", "--out", out, "--store", store, ...flags]);
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: `Wrote ${out}\n` });
  const path = join(folder, out);
  return { content: readFileSync(path, "utf8"), url: pathToFileURL(path).href, stderr };
}

export const digestOf = (path: string) => createHash("sha256").update(readFileSync(path)).digest("hex");

/** The tested rows of a CSV whose fields need no quotes. */
export function testedRows(csv: string) {
  const [head, ...rows] = csv
    .trim()
    .split("\r\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((field, at) => [head[at], field]))).filter(({ run }) => run);
}
