import { readDocument } from "../readers/registry.ts";

/** Gives each file's reading. JSON text crosses between threads quicker than the objects would. */
export default function decode(files: readonly Uint8Array[]): string {
  return JSON.stringify(files.map((bytes) => readDocument(bytes)));
}
