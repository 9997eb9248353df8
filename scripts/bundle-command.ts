import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { licencesOf } from "./licences.ts";

// Node takes longer to find and link some 300 modules than to run them, and an agent waits for the server to start.
// So the command is bundled, with the libraries that every start needs. Those loaded on demand stay outside.

const BUNDLED = [
  "@duckdb/node-api",
  "zod",
  "commander",
  "@modelcontextprotocol/server",
  "@modelcontextprotocol/node",
  "@toon-format/toon",
  "picomatch",
  "shell-quote",
  "fastest-levenshtein",
  "lru-cache",
  "p-limit",
  "@exodus/bytes",
];
const OUT = "dist/cli";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8")) as { dependencies: Record<string, string> };
for (const name of readdirSync(OUT)) if (name.startsWith("part-")) rmSync(join(OUT, name));

/** Zod's messages in fifty other languages are a third of it. */
const englishOnly: Plugin = {
  name: "english-only",
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export { default as en } from "./en.js";' })),
};

/**
 * esbuild makes a part for each set of lazy modules that share some code, and so cuts what every start needs into
 * dozens of files. Here each lazy module imports all of that, which is loaded by then, so it stays in one part.
 */
const oneCore: Plugin = {
  name: "one-core",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\.ts$/ }, ({ kind, resolveDir, path }) =>
      kind === "dynamic-import" ? { namespace: "lazy", path: relative(".", join(resolveDir, path)) } : undefined,
    );
    onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      resolveDir: resolve("."),
      contents: `import "./src/cli/program.ts"; import "./src/tools/catalog/index.ts"; export * from ${JSON.stringify(resolve(path))};`,
    }));
  },
};

const { metafile } = await build({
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
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  plugins: [englishOnly, oneCore],
  metafile: true,
  logLevel: "warning",
});
chmodSync(join(OUT, "main.js"), 0o755);

writeFileSync(join(OUT, "licenses.txt"), licencesOf(metafile));
