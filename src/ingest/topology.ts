import { ChaosGraphError } from "../base/errors.ts";
import { serviceName } from "../mapping/services/index.ts";
import type { Topology } from "../model/topology.ts";
import { readTopology, type TopologyFile } from "../readers/topology/registry.ts";
import type { Store } from "../store/store.ts";
import { replaceTopology } from "../store/topology.ts";
import { STDIN } from "./definitions.ts";
import { findFiles, unreadable } from "./files.ts";
import { readBytes, readStream } from "./read-bytes.ts";

/** A topology often lives in a repository, whose other files are of no interest. */
const TOPOLOGY_FILE = /\.(toml|ya?ml|json)$/i;

export async function topologyFiles(
  store: Store,
  paths: readonly string[],
  permit?: (path: string) => void,
): Promise<TopologyFile[]> {
  const refuse = (path: string, reason: string): never => {
    throw new ChaosGraphError(`${path}: ${reason}`);
  };
  const named = paths.filter((path) => path !== STDIN);
  const problems: [string, string][] = [];
  // Not thrown at once, since findFiles would catch it as a failure to read the folder.
  const note = (path: string, reason: string): void => void problems.push([path, reason]);
  const found = findFiles(named, { forbidden: store.files, permit, refuse: note, skip: note });
  if (problems[0]) refuse(...problems[0]);

  const files = found
    .filter(({ path, named }) => named || TOPOLOGY_FILE.test(path))
    .map((file) => {
      try {
        return { ...file, bytes: readBytes(file.path) };
      } catch (error) {
        return refuse(file.path, unreadable(error));
      }
    });
  if (paths.includes(STDIN)) files.push({ path: STDIN, named: true, bytes: await readStream(process.stdin) });
  return files;
}

/** Reads everything before it writes anything, so that a bad file changes nothing. */
export async function importTopology(
  store: Store,
  files: readonly TopologyFile[],
): Promise<{ topology: Topology; warnings: string[] }> {
  const reading = readTopology(files, serviceName);
  await store.write((session) => replaceTopology(session, reading.topology));
  return reading;
}
