import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const INPUTS = ["src", "web", "scripts", "package.json", "package-lock.json", "tsconfig.json", "tsconfig.build.json"];
/** The digests of what the last build read and wrote. */
const STAMP = ".build-stamp";

function filesAt(path: string): string[] {
  if (!existsSync(path)) return [];
  return statSync(path).isFile() ? [path] : readdirSync(path).flatMap((name) => filesAt(join(path, name)));
}

function digestOf(paths: readonly string[]) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesAt)) hash.update(`${file}\0`).update(readFileSync(file));
  return hash.digest("hex");
}

/** Tests run the built command, so it is built whenever it does not match the source. */
export default function build() {
  const inputs = digestOf(INPUTS);
  const stamp = () => `${inputs} ${digestOf(["dist"])}\n`;
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === stamp()) return;
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
  writeFileSync(STAMP, stamp());
}
