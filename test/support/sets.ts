import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";

/** The parts of src/ that start no process, thread or server. */
const PURE = [
  "base/",
  "model/",
  "parse/",
  "redact/",
  "readers/",
  "mapping/",
  "view/",
  "state/",
  "questions/",
  "cypher/syntax/",
  "cypher/rewrite/",
  "draft/",
  "present/",
  "layers.test.ts",
];

/**
 * Sorts every test file into one set. A file is quick if it tests a pure part of src/ and has no means to start a
 * process. start-nothing.ts fails one that starts something all the same.
 */
export function testSets(root: string) {
  const sets = { e2e: [] as string[], integration: [] as string[], quick: [] as string[] };
  for (const name of readdirSync(join(root, "test"), { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".test.ts")) continue;
    const file = name.replaceAll(sep, "/");
    const quick = PURE.some((part) => file.startsWith(part)) && !importsChildProcess(join(root, "test", file), root);
    sets[quick ? "quick" : file.startsWith("e2e/") ? "e2e" : "integration"].push(`test/${file}`);
  }
  return sets;
}

/** Whether a test imports node:child_process, itself or through its helpers. */
function importsChildProcess(test: string, root: string) {
  const files = new Set([test]);
  for (const file of files) {
    for (const [, name] of readFileSync(file, "utf8").matchAll(/^(?:import .*|export .*|\}) from "(.+)";$/gm)) {
      if (name === "node:child_process") return true;
      const path = join(dirname(file), name);
      if (name.startsWith(".") && path.startsWith(join(root, "test", sep))) files.add(path);
    }
  }
  return false;
}
