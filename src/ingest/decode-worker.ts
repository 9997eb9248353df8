import { parentPort } from "node:worker_threads";
import { readDocument } from "../readers/registry.ts";

// JSON text crosses between threads quicker than the objects would.
parentPort?.on("message", (files: Uint8Array[]) => {
  parentPort?.postMessage(JSON.stringify(files.map((bytes) => readDocument(bytes))));
});
