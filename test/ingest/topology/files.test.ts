import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readSource } from "../../../src/ingest/topology/files.ts";
import { Workspace } from "../../../src/tools/workspace.ts";
import { otlpLine } from "../../readers/topology/imported.ts";
import { scratch, writeFiles } from "../../support/scratch.ts";

/** Reads the first of some files. */
async function read(files, options = {}) {
  const folder = scratch();
  writeFiles(folder, files);
  const { content, warnings } = await readSource([join(folder, Object.keys(files)[0])], options);
  return { services: Object.fromEntries(content.discovered.map(({ name, ...service }) => [name, service])), warnings };
}

const padding = { note: "é".repeat(500) };
const LINES = Array.from({ length: 3000 }, (_, n) =>
  otlpLine({ service: "db", id: `a${n}`, parent: "1", attributes: padding }),
).join("");

it("streams JSON Lines with progress, and finds a parent on the last line", async () => {
  const progress = [];
  const text = `\ufeff${LINES}${otlpLine({ service: "web", id: "1" }).trim()}`.replaceAll("\n", "\r\n");
  const { services } = await read({ traces: text }, { onProgress: (one) => progress.push(one) });
  expect(services.web.needs).toEqual([{ name: "db", via: "3,000 calls" }]);
  expect(progress.length).toBeGreaterThan(1);
  expect(progress.at(-1)).toMatchObject({ done: 4, total: 4 });
});

it("names a bad line beyond the first part", async () => {
  await expect(read({ "t.jsonl": `${LINES}{"resourceSp` })).rejects.toThrow(/t\.jsonl: line 3001: /);
});

it("refuses a single document beyond the limit, with the cure", async () => {
  const folder = scratch();
  writeFiles(folder, { "t.json": '{\n"resourceSpans": [' });
  truncateSync(join(folder, "t.json"), 2 ** 32);
  await expect(readSource([join(folder, "t.json")], {})).rejects.toThrow(/t\.json: larger than .* JSON Lines/);
});

it("follows a Compose include, even in a circle, and warns of one that is missing", async () => {
  const { services, warnings } = await read({
    "compose.yaml":
      "name: shop\ninclude:\n  - path: [data/db.yaml]\n  - gone.yaml\nservices:\n  web:\n    depends_on: [db]\n",
    "data/db.yaml": "name: other\ninclude: [db.yaml]\nservices:\n  db:\n    image: pg\n",
  });
  expect(services).toMatchObject({ db: { aliases: ["shop-db-1"] }, web: { needs: [{ name: "db" }] } });
  expect(warnings).toEqual([expect.stringMatching(/"gone\.yaml" is not followed: .*no such file/)]);
});

const entity = (kind, name, spec) =>
  JSON.stringify({ apiVersion: "backstage.io/v1alpha1", kind, metadata: { name }, spec });

it("follows a Backstage Location on disk, and never a URL", async () => {
  const targets = ["./parts/*.json", "./all.json", "https://u:pw@git.example/a.yaml"];
  const { services, warnings } = await read({
    "all.json": entity("Location", "all", { targets }),
    "parts/a.json": entity("Component", "a", {}),
    "parts/old/b.json": entity("Component", "b", {}),
  });
  expect(Object.keys(services)).toEqual(["a"]);
  expect(warnings).toEqual([expect.stringMatching(/all\.json: a URL is not followed/)]);
});

it("follows no link out of a server's root", async () => {
  const folder = scratch();
  writeFiles(folder, {
    "root/compose.yaml": "include: [../db.yaml]\nservices:\n  web:\n",
    "db.yaml": "services:\n  db:\n",
  });
  const workspace = new Workspace({ root: join(folder, "root") });
  const reading = await readSource([join(folder, "root")], { permit: (path) => workspace.permit(path) });
  expect(reading).toMatchObject({
    content: { discovered: [{ name: "web" }] },
    warnings: [expect.stringContaining("outside the root")],
  });
});
