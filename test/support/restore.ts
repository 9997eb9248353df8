import { afterAll, vi } from "vitest";

// A worker runs one file after another, and none may inherit the stubs of the one before.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.resetConfig();
});
