import { createContext, Script } from "node:vm";
import { ChaosGraphError } from "./errors.ts";

const MATCH_MS = 1_000;
const match = new Script("pattern.test(text)");
let scope: object | undefined;

/** Tests a tolerance's pattern, which may backtrack without end and would then keep the process from hearing Ctrl-C. */
export function matchesInTime(pattern: RegExp, text: string): boolean {
  scope ??= createContext();
  try {
    return match.runInContext(Object.assign(scope, { pattern, text }), { timeout: MATCH_MS }) === true;
  } catch {
    throw new ChaosGraphError("the tolerance's pattern took over a second to match. Simplify it");
  }
}
