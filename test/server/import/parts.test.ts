import { expect, it } from "vitest";
import readInParts, { readPosted } from "../../../src/server/import/parts.ts";
import { drillDefinition, drillJournal } from "../../support/drill.ts";

it("cuts a request between runs, and gives all else that a file holds just once", () => {
  const journals = Array.from({ length: 4_000 }, (_, n) => drillJournal(n));
  const texts = {
    "/drill.json": drillDefinition,
    "/runs.json": `[${journals},{"odd":1}]`,
    "/one.json": drillJournal(1),
  };
  const posted = { files: Object.entries(texts).map(([path, text]) => ({ path, bytes: Buffer.from(text) })) };
  const parts = readInParts(posted);
  expect(parts.length).toBeGreaterThan(2);

  const all = (uploads, field: string) =>
    uploads.flatMap(({ document }) => document.reading[field].map((item) => [document.source.path, item]));
  const [cut, whole] = [parts.flatMap((part) => JSON.parse(part)), readPosted(posted)];
  for (const field of ["runs", "definitions", "refused"]) {
    expect(all(whole, field)).not.toEqual([]);
    expect(all(cut, field)).toEqual(all(whole, field));
  }
});
