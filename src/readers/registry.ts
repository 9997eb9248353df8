import { ChaosGraphError } from "../base/errors.ts";
import { documentsIn } from "../parse/documents.ts";
import type { Field } from "../parse/field.ts";
import { textOf } from "../parse/syntax.ts";
import { awsFis, awsFisOther } from "./aws-fis.ts";
import { chaosMesh, chaosMeshStatus } from "./chaos-mesh.ts";
import { chaosToolkitExperiment, chaosToolkitJournal } from "./chaostoolkit.ts";
import { krkn } from "./krkn.ts";
import { emptyKubernetesList, isKubernetesObject, objectInWords } from "./shared/kubernetes.ts";
import { litmus } from "./litmus/result.ts";
import { explainMiss, pastingFault } from "./near-misses.ts";
import { attempt, attemptEach, type Reader, type Reading } from "./reader.ts";
import { runRecord } from "./run-record/record.ts";
import { tumultDefinition, tumultGamedayPlan, tumultPluginManifest } from "./tumult/definition.ts";
import { tumultGamedayJournal, tumultJournal } from "./tumult/journal.ts";

export { MAX_FILE_BYTES } from "../parse/limits.ts";
export type { Reading } from "./reader.ts";

/** The first that recognises a document reads it. */
const READERS: readonly Reader[] = [
  tumultJournal,
  tumultGamedayJournal,
  runRecord,
  awsFis,
  awsFisOther,
  chaosMeshStatus,
  chaosToolkitJournal,
  emptyKubernetesList,
  litmus,
  chaosMesh,
  krkn,
  tumultDefinition,
  tumultGamedayPlan,
  tumultPluginManifest,
  chaosToolkitExperiment,
];

/** A file of this length is not worth parsing unless it bears a reader's mark. */
const LARGE = 1_000_000;
const UNKNOWN =
  "not in a format that ChaosGraph reads. Give a result of Tumult, Chaos Toolkit, LitmusChaos, Chaos Mesh, " +
  "AWS FIS or Krkn, a Tumult experiment, or a Run record";

/** Reads one file, whatever its name. Bad input is never thrown: it is reported in `refused`. */
export function readDocument(bytes: Uint8Array): Reading {
  const reading: Reading = { runs: [], definitions: [], skipped: [], refused: [], warnings: [] };
  attempt(reading, () => {
    const text = textOf(bytes);
    const isMarked = (): boolean => bearsMark(text);
    try {
      if ((text.length < LARGE || isMarked()) && readAll(documentsIn(text, isMarked, reading), reading)) return;
    } catch (error) {
      if (!(error instanceof ChaosGraphError) || isMarked()) throw error;
    }
    if (reading.refused.length > 0 || explainMiss(text, reading)) return;
    reading.unrecognised = true;
    reading.refused.push(pastingFault(text, bearsMark) ?? UNKNOWN);
  });
  return reading;
}

/** False if none of the documents is ours. */
function readAll(documents: readonly Field[], reading: Reading): boolean {
  if (!documents.some(readerOf)) return false;
  attemptEach(documents, reading, (document) => {
    const reader = readerOf(document);
    if (reader) reader.read(document, reading, documents);
    else if (isKubernetesObject(document)) reading.skipped.push(`${objectInWords(document)} is of no chaos tool`);
    else document.refuse(`is ${UNKNOWN}`);
  });
  return true;
}

function readerOf(document: Field): Reader | undefined {
  return READERS.find((reader) => reader.recognises(document));
}

function bearsMark(text: string): boolean {
  return READERS.some((reader) => reader.mark.test(text));
}
