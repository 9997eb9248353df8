import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";

const SRC = fileURLToPath(new URL("../src", import.meta.url));
const LAYERS = "model readers mapping store ingest graph cypher runner tools report index.ts server cli".split(" ");

const layerOf = (file: string) => relative(SRC, file).split(sep)[0];

const files = readdirSync(SRC, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => join(SRC, name));

const imports = files.flatMap((file) =>
  [...readFileSync(file, "utf8").matchAll(/\b(?:from |import |import\()"([^"\s]+)"/g)].map(([, target]) => ({
    name: `${relative(SRC, file)} imports ${target}`,
    target,
    from: layerOf(file),
    to: target.startsWith(".") ? layerOf(join(dirname(file), target)) : undefined,
  })),
);

const offenders = (breaks: (found: (typeof imports)[number]) => boolean) =>
  imports.filter(breaks).map(({ name }) => name);

it("has a place in the order for everything under src", () => {
  expect(LAYERS).toEqual(expect.arrayContaining([...new Set(files.map(layerOf))]));
});

it("never imports from a later layer", () => {
  expect(imports).toContainEqual(expect.objectContaining({ from: "cli", to: "tools" }));
  expect(offenders(({ from, to }) => to !== undefined && LAYERS.indexOf(to) > LAYERS.indexOf(from))).toEqual([]);
});

it.each([
  ["@duckdb/", "store"],
  ["@modelcontextprotocol/", "server"],
  ["commander", "cli"],
])("uses %s in %s alone", (prefix, layer) => {
  const users = imports.filter(({ target }) => target.startsWith(prefix)).map(({ from }) => from);
  expect([...new Set(users)]).toEqual([layer]);
});

it("imports only packages that are installed with it", () => {
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(SRC, "../package.json"), "utf8"));
  const installed = Object.keys({ ...dependencies, ...optionalDependencies });
  const provided = (target: string) =>
    /^(\.|node:)/.test(target) || installed.some((name) => `${target}/`.startsWith(`${name}/`));
  expect(offenders(({ target }) => !provided(target))).toEqual([]);
});
