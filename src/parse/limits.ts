export const MAX_FILE_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 200;
/** For titles, run ids and step names, which become node ids. */
export const MAX_NAME_LENGTH = 1000;
export const MAX_STEPS = 1000;
/** The store keeps times as signed 64-bit nanoseconds. */
export const MAX_TIME_NS = 2n ** 63n - 1n;
/** YAML is far slower to parse than JSON. */
export const MAX_YAML_LENGTH = 8 * 1024 * 1024;
/** A comma, an opening bracket or a nested dash counts as a line too: each begins a value, and values cost the time. */
export const MAX_YAML_LINES = 200_000;
/** The most entries in one map or list. */
export const MAX_YAML_ENTRIES = 10_000;
export const MAX_ALIASED_VALUES = 100_000;
/** After this many bad entries, the rest of a file is not read. */
export const MAX_REFUSALS = 100;
