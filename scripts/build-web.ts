// Bundles web/ into dist/web, with the licence of every package that ends up in the bundle.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

const { metafile } = await build({
  absWorkingDir: ROOT,
  entryPoints: [
    { in: "web/main.ts", out: "explorer" },
    { in: "web/styles/index.css", out: "explorer" },
    { in: "web/index.html", out: "index" },
    { in: "web/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  legalComments: "eof",
  metafile: true,
  logLevel: "warning",
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const notices = [...packages].sort().map((folder) => noticeOf(join(ROOT, folder)));
writeFileSync(join(ROOT, "dist/web/licenses.txt"), ["The explorer bundles these packages.\n", ...notices].join("\n"));

function noticeOf(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to ship.`);
  return `== ${name} ${version} ==\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}
