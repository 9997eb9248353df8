import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decode } from "@toon-format/toon";

// The floor of an ingest: reading and decoding a folder's files on one thread, and nothing else.
const folder = process.argv[2] ?? ".";
for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
  if (name.endsWith(".toon")) decode(readFileSync(join(folder, name), "utf8"));
}
