import { setFlagsFromString } from "node:v8";

// V8's settings hold for the whole process, so only the command sets them, and never the library.

/** Left alone, V8 lets garbage grow to several times the live heap. */
export function boundGarbage(): void {
  setFlagsFromString("--heap-growing-percent=50");
}

/** A desktop may run many servers. While the store loads, this would only slow the start. */
export function keepHeapSmall(): void {
  setFlagsFromString("--heap-growing-percent=15");
  setFlagsFromString("--semi-space-growth-factor=1");
}

/** Each new shape of run makes V8 compile the readers and the mapping again. Small units are cheap to redo. */
export function compileInSmallUnits(): void {
  setFlagsFromString("--no-turbo-inline-array-builtins");
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=200");
}
