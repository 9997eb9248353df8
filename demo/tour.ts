// Ingests the sample journals into a scratch store, and asks the built command about them.
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { quote } from "shell-quote";

const STORE = ".demo/graph.duckdb";
const MAIN = "dist/cli/main.js";
const EXPERIMENT = "exp:Checkout survives a slow ledger";

function show(question: string, ...args: string[]): void {
  console.log(`# ${question}\n$ chaosgraph ${args.map((arg) => (arg.includes(" ") ? quote([arg]) : arg)).join(" ")}`);
  const env = { ...process.env, CHAOSGRAPH_STORE: STORE };
  const { status } = spawnSync(process.execPath, [MAIN, ...args], { env, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
  console.log();
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync(".demo", { recursive: true, force: true });
mkdirSync(".demo");

show("Read a folder of Tumult and Chaos Toolkit journals.", "ingest", "demo/journals");
show("Which experiments have run?", "query", "experiment");
show("What does this one touch?", "neighbors", EXPERIMENT, "--rel", "injects,targets");
show("What has been done to the ledger, by any tool?", "neighbors", "svc:ledger");
show("Why did its latest run break?", "explain", EXPERIMENT);

console.log(`Ask your own questions:  node ${MAIN} query service --store ${STORE}`);
console.log(`Or let an agent ask:     node ${MAIN} mcp --store ${STORE}`);
