import { inspect } from "node:util";
import { oneLine } from "../model/text.ts";

/** Everything but an answer goes to stderr: stdout may be a pipe, or the protocol itself. */
export function log(message: string): void {
  process.stderr.write(`${oneLine(message)}\n`);
}

export function logError(message: string): void {
  log(`Error: ${message}`);
}

/** Only a defect of ours shows a stack. */
export function logDefect(error: unknown): void {
  logError("ChaosGraph failed unexpectedly. Please report this, with what follows.");
  for (const line of inspect(error).split("\n")) log(line);
}
