export const MAX_FILE_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 200;
/** For titles, run ids and step names, which become node ids. */
export const MAX_NAME_LENGTH = 1000;
export const MAX_STEPS = 1000;
/** The store keeps times as signed 64-bit nanoseconds. */
export const MAX_TIME_NS = 2n ** 63n - 1n;
/** YAML is far slower to parse than JSON. */
export const MAX_YAML_LENGTH = 8 * 1024 * 1024;
/** Parsing costs by the value. A comma, an opening bracket or a second dash begins one as a line does, and counts as one. */
export const MAX_YAML_LINES = 200_000;
/** In one map or list. */
export const MAX_YAML_ENTRIES = 10_000;
export const MAX_ALIASED_VALUES = 100_000;
