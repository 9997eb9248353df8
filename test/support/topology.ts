import { DEFAULT_SOURCE } from "../../src/model/topology.ts";
import { decodeText } from "../../src/parse/text.ts";
import { mergeSources } from "../../src/readers/topology/merge/merge.ts";
import { SourceReader } from "../../src/readers/topology/registry.ts";

/** The topology that some files in memory give by themselves. */
export function readTopology(files, serviceName) {
  const reader = new SourceReader(serviceName);
  for (const file of files) reader.add(decodeText(file.bytes), file);
  const { warnings } = reader;
  return { topology: mergeSources(new Map([[DEFAULT_SOURCE, reader.finish()]]), warnings), warnings };
}
