export const LIMITS = {
  queryLength: 10_000,
  parameterValues: 10_000,
  usualRows: 500,
  usualBytes: 32_000,
  mostRows: 10_000,
  mostBytes: 8_000_000,
  milliseconds: 5_000,
  /** Beyond what the child holds once its snapshot is loaded. */
  memoryBytes: 2 ** 30,
} as const;
