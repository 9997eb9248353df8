// Measures the token claims on the live shop, and fails if one does not hold or a document states other figures.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PROJECT, Shop } from "../shop.ts";
import { prove } from "./claims.ts";
import { measure } from "./measure.ts";
import { states } from "./stated.ts";

const folder = mkdtempSync(join(tmpdir(), "chaosgraph-proof-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

console.log("Running the demo's experiments through an MCP client over HTTP. Tokens are o200k_base.\n");
const { table, headline, claims } = prove(await Shop.during(folder, measure));

const STATEMENTS = [
  { file: "docs/demo.md", what: "table", statement: table },
  { file: "README.md", what: "headline", statement: headline },
];

const checks = [
  ...claims,
  ...STATEMENTS.map(({ file, what, statement }) => ({
    claim: `${file} holds the ${what} above.`,
    holds: states(readFileSync(join(PROJECT, file), "utf8"), statement),
  })),
];
console.log(`${table}\n\n${headline}\n`);
for (const { holds, claim } of checks) console.log(`${holds ? "ok    " : "FAILED"} ${claim}`);
if (checks.some(({ holds }) => !holds)) process.exitCode = 1;
