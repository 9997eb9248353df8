// Bundles web/ into dist/web, with the licence of every package that ends up in the bundle.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";
import { licencesOf } from "./licences.ts";

const { metafile } = await build({
  entryPoints: [
    { in: "web/main.tsx", out: "explorer" },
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

writeFileSync("dist/web/licenses.txt", licencesOf(metafile));
