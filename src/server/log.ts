import { inspect } from "node:util";
import { oneLine } from "../base/text.ts";

/** Everything but an answer goes to stderr: stdout may be a pipe, or the protocol itself. */
export function log(message: string): void {
  process.stderr.write(`${oneLine(withoutPasswords(message))}\n`);
}

/** A complaint about a mistyped flag or command quotes it, and it may be a database's address. */
function withoutPasswords(message: string): string {
  return message.replace(/(:\/\/[^\s:/]*:)\S*@/g, "$1***@").replace(/(password=)[^\s&']+/gi, "$1***");
}

export function logError(message: string): void {
  log(`Error: ${message}`);
}

/** Only a defect of ours shows a stack. */
export function logDefect(error: unknown): void {
  logError("ChaosGraph failed unexpectedly. Please report this, with what follows.");
  for (const line of inspect(error).split("\n")) log(line);
}
