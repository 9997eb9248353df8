/**
 * A built file, for a thread or a process to run. The path holds wherever this module is: in the source, in the
 * compiled library or in the command's bundle, all two folders below the package's root.
 */
export function builtFile(path: string): URL {
  return new URL(`../../dist/${path}`, import.meta.url);
}
