import { documentOf } from "../../ingest/ingestion.ts";
import type { BundledFile } from "./bundle.ts";
import { readUpload, type Upload } from "./upload.ts";

/** What a request holds: one file as its body, or the files of a bundle. */
export type Posted = { readonly body: Uint8Array } | { readonly files: readonly BundledFile[] };

/** A part is stored in one transaction, for which every other request may have to wait. */
const PART_CHARACTERS = 2 ** 19;

export function readPosted(posted: Posted): Upload[] {
  if ("body" in posted) return [readUpload(posted.body)];
  return posted.files.map(({ path, bytes }) => ({ document: documentOf(path, bytes) }));
}

/** Reads a request, and cuts it between runs into parts of much the same size. Each is the JSON of some uploads. */
export default function readInParts(posted: Posted): string[] {
  const parts: string[] = [];
  let part: Upload[] = [];
  let size = 0;
  for (const { document, own } of readPosted(posted)) {
    let reading = { ...document.reading, runs: document.reading.runs.slice(0, 0) };
    part.push({ document: { ...document, reading }, own });
    for (const run of document.reading.runs) {
      if (size >= PART_CHARACTERS) {
        parts.push(JSON.stringify(part));
        // What a file holds beside its runs is given once, with the first of them.
        reading = { ...reading, runs: [], definitions: [], skipped: [], refused: [], warnings: [] };
        [part, size] = [[{ document: { ...document, reading }, own }], 0];
      }
      reading.runs.push(run);
      size += JSON.stringify(run).length;
    }
  }
  return [...parts, JSON.stringify(part)];
}
