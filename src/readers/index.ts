import { ChaosGraphError } from "../model/errors.ts";
import { chaosToolkitExperiment, chaosToolkitJournal } from "./chaostoolkit.ts";
import { Field } from "./field.ts";
import { attempt, attemptEach, type Reader, type Reading } from "./reader.ts";
import { parse, syntaxOf, textOf } from "./syntax.ts";
import { tumultDefinition, tumultGamedayPlan, tumultPluginManifest } from "./tumult-definition.ts";
import { tumultGamedayJournal, tumultJournal } from "./tumult-journal.ts";

export { MAX_FILE_BYTES } from "./limits.ts";
export type { Reading } from "./reader.ts";

/** The first that recognises a document reads it. */
const READERS: readonly Reader[] = [
  tumultJournal,
  tumultGamedayJournal,
  chaosToolkitJournal,
  tumultDefinition,
  tumultGamedayPlan,
  tumultPluginManifest,
  chaosToolkitExperiment,
];

/** A file of this length is not worth parsing unless it bears a reader's mark. */
const LARGE = 1_000_000;
const WANTED = "Give a Tumult journal or experiment (TOON or JSON), or a Chaos Toolkit journal (JSON)";

/** Reads one file, whatever its name. Bad input is never thrown: it is reported in `refused`. */
export function readDocument(bytes: Uint8Array): Reading {
  const reading: Reading = { runs: [], definitions: [], skipped: [], refused: [], warnings: [] };
  attempt(reading, () => {
    const text = textOf(bytes);
    const syntax = syntaxOf(text);
    const isMarked = (): boolean => READERS.some((reader) => reader.mark.test(text));
    try {
      if (syntax && (text.length < LARGE || isMarked()) && readValue(new Field(parse(text, syntax)), reading)) return;
    } catch (error) {
      if (!(error instanceof ChaosGraphError) || isMarked()) throw error;
    }
    reading.unrecognised = true;
    reading.refused.push(`not in a format that ChaosGraph reads. ${WANTED}`);
  });
  return reading;
}

/** Reads a document, or a list of them. False if none is ours. */
function readValue(root: Field, reading: Reading): boolean {
  const whole = readerOf(root);
  const documents = !whole && Array.isArray(root.value) ? root.list() : [root];
  if (!whole && !documents.some(readerOf)) return false;
  attemptEach(documents, reading, (document) => {
    const reader =
      whole ?? readerOf(document) ?? document.refuse(`is not in a format that ChaosGraph reads. ${WANTED}`);
    reader.read(document, reading);
  });
  return true;
}

function readerOf(document: Field): Reader | undefined {
  return READERS.find((reader) => reader.recognises(document));
}
