import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { licencesOf } from "./licences.ts";

// Node takes longer to find and link some 300 modules than to run them, and an agent waits for the server to start.
// So the command is bundled, with the libraries that every start needs. Those loaded on demand stay outside.

const BUNDLED = [
  "zod",
  "commander",
  "@modelcontextprotocol/server",
  "@modelcontextprotocol/node",
  "@toon-format/toon",
  "picomatch",
  "shell-quote",
  "fastest-levenshtein",
];
const OUT = "dist/cli";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8")) as { dependencies: Record<string, string> };
for (const name of readdirSync(OUT)) if (name.startsWith("part-")) rmSync(join(OUT, name));

const { metafile } = buildSync({
  entryPoints: ["src/cli/main.ts"],
  // Paths worked out from import.meta.url hold only while every part stays two folders below the package's root.
  outdir: OUT,
  chunkNames: "part-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  metafile: true,
  logLevel: "warning",
});
chmodSync(join(OUT, "main.js"), 0o755);

writeFileSync(join(OUT, "licenses.txt"), licencesOf(metafile));
