import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readDocument } from "../../../src/readers/registry.ts";
import { CASES, CORPUS, describeCases, describeCorpus } from "../../support/corpus.ts";
import { imported } from "./imported.ts";

const FOLDER = join(CORPUS, "discovery");

describeCorpus("real manifests, traces and metrics", () => {
  const table = existsSync(FOLDER) ? readFileSync(join(FOLDER, "expected.tsv"), "utf8") : "";
  const rows = table
    .trim()
    .split("\n")
    .slice(2)
    .map((row) => row.split("\t"));
  const listed = (cell) => (cell === "-" ? [] : cell.split(","));

  it.each(rows)("%s", (name, mustServices, mustEdges, mayEdges) => {
    const path = join(FOLDER, name);
    const isFolder = statSync(path).isDirectory();
    const paths = isFolder ? readdirSync(path).map((file) => join(path, file)) : [path];
    const { services, via } = imported(Object.fromEntries(paths.map((one) => [one, readFileSync(one)])), !isFolder);

    const [must, may] = [listed(mustEdges), listed(mayEdges)];
    expect(
      Object.keys(via)
        .filter((edge) => !may.includes(edge))
        .sort(),
    ).toEqual(must.sort());
    const allowed = [...may.flatMap((edge) => edge.split(">"))].filter((one) => !listed(mustServices).includes(one));
    expect(Object.keys(services).filter((one) => !allowed.includes(one))).toEqual(listed(mustServices).sort());
    // Ingest passes such files over in a folder, without a word.
    for (const one of paths) expect(readDocument(readFileSync(one))).toMatchObject({ unrecognised: true, skipped: [] });
  });
});

describeCases("files with maps at the top", () => {
  const bytes = (name) => readFileSync(join(CASES, "journals", name));

  it("skips and imports a version 1 Compose file", () => {
    expect(readDocument(bytes("compose-version-1.yml"))).toMatchObject({
      refused: [],
      skipped: [expect.stringContaining("topology import")],
    });
    expect(Object.keys(imported({ "a.yml": bytes("compose-version-1.yml") }).via)).toEqual([
      "basket>sessions",
      "storefront>basket",
    ]);
  });

  it("refuses settings", () => {
    expect(readDocument(bytes("keep-not-compose.yml"))).toMatchObject({ refused: [expect.any(String)], skipped: [] });
    expect(() => imported({ "a.yml": bytes("keep-not-compose.yml") })).toThrow(/neither/);
  });
});
