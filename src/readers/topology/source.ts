import { Field } from "../../parse/field.ts";
import { parseDocument } from "../../parse/syntax.ts";
import { parseYaml } from "../../parse/yaml.ts";
import type { Declarations } from "./declarations.ts";

export interface TopologyFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  /** False for a file merely found in a folder, which is passed over unless it is a topology. */
  readonly named: boolean;
}

/** Reduces an address to a service's name. It must be the rule that runs are mapped by, or the two would never meet. */
export type ServiceNaming = (address: string) => string | undefined;

/** A kind of file that tells which services there are. */
export interface TopologySource {
  /** For messages, as in "a Docker Compose file". */
  readonly description: string;
  /** Judges by the text, unparsed, so that a broken file is still known for what it is. */
  recognises(text: string, file?: TopologyFile): boolean;
  /** Of the files found in a folder, those with a lower number are added first. */
  order?(file: TopologyFile): number;
  collector(warnings: string[], serviceName: ServiceNaming): Collector;
}

/** Gathers one source's files during one import, since they may refer to each other. */
export interface Collector {
  /** Throws ChaosGraphError for a bad file. The caller adds the file's name. */
  add(text: string, file: TopologyFile): void;
  /** Called once, after the last file. */
  declarations(): Declarations;
}

/** The documents of a YAML or JSON file, where a list stands for its entries. */
export function yamlOrJsonDocuments(text: string): Field[] {
  const documents = /^\s*(?:\{\s*"|\[\s*\{)/.test(text) ? [new Field(parseDocument(text, "JSON"))] : parseYaml(text);
  return documents.flatMap((document) => (Array.isArray(document.value) ? document.list() : document));
}
