import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, it, vi } from "vitest";
import { isolatedEnv } from "../support/command.ts";
import { drillFiles } from "../support/drill.ts";
import { connect } from "../support/mcp.ts";
import { scratch } from "../support/scratch.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

// An install may have to fetch every dependency.
vi.setConfig({ testTimeout: 600_000 });

async function run(cwd: string, [program, ...args]: string[], env = process.env) {
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

/** What a fresh clone would hold if the work in progress were committed. */
async function copyOfTree() {
  const copy = scratch();
  const listing = await run(CHECKOUT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of listing.split("\0")) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(copy, file));
  }
  return copy;
}

const BUILD_NEEDS = /^(typescript|tsx|esbuild|cytoscape|preact|@types\/.*)$/;

/** To build from git, npm installs every development dependency. Those for tests are most of that work. */
function dropTestDependencies(tree: string) {
  const path = join(tree, "package.json");
  const manifest = JSON.parse(readFileSync(path, "utf8"));
  const needed = Object.entries(manifest.devDependencies).filter(([name]) => BUILD_NEEDS.test(name));
  writeFileSync(path, JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(needed) }));
}

async function expectToWorkWhenInstalled(source: string) {
  const project = scratch({ ...drillFiles, "package.json": "{}" });
  await run(project, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source]);
  const main = join(project, "node_modules/.bin/chaosgraph");
  const env = isolatedEnv(project);

  const ingested = await run(project, [main, "ingest", "journals", "--format", "json"], env);
  expect(JSON.parse(ingested)).toMatchObject({ ingested: 2 });
  for (const transport of ["stdio", "http"] as const) {
    const { call } = await connect(project, { main, transport });
    expect((await call("tumult_chaosgraph_query", { kind: "service" })).text).toContain("svc:app");
  }

  const script = 'console.log(JSON.stringify(Object.keys(await import("chaosgraph"))))';
  const exported = await run(project, [process.execPath, "--input-type=module", "--eval", script], env);
  expect(JSON.parse(exported)).toContain("ChaosGraphError");
  const shipped = readdirSync(join(project, "node_modules/chaosgraph"), { recursive: true });
  expect(shipped).toEqual(expect.arrayContaining(["LICENSE", "dist/index.d.ts"]));
  expect(shipped).not.toContain("test");
}

it("works when installed from npm pack", async () => {
  const tree = await copyOfTree();
  symlinkSync(join(CHECKOUT, "node_modules"), join(tree, "node_modules"));
  const packed = scratch();
  await run(tree, ["npm", "pack", "--pack-destination", packed]);
  await expectToWorkWhenInstalled(join(packed, readdirSync(packed)[0]));
});

it("works when installed from a git URL", async () => {
  const tree = await copyOfTree();
  dropTestDependencies(tree);
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const step of ["init", "add .", "commit --message=snapshot"]) await run(tree, [...git, ...step.split(" ")]);
  await expectToWorkWhenInstalled(`git+${pathToFileURL(tree)}`);
});
