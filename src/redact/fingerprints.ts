import { sha256 } from "../base/digest.ts";
import { mapTexts, withoutSecrets } from "./records.ts";

/** Finds a secret in another file without saying what it is. A weak secret can be guessed from it, so none is stored. */
export interface Fingerprint {
  readonly length: number;
  readonly digest: string;
}

const WORD_START = /(?<![A-Za-z\d])\S/g;

export function fingerprintOf(secret: string): Fingerprint {
  return { length: secret.length, digest: sha256(secret) };
}

/** The record without the secrets that have these fingerprints. It is the same object if it holds none. */
export function withoutFingerprinted<Kept>(record: Kept, fingerprints: readonly Fingerprint[]): Kept {
  if (fingerprints.length === 0) return record;
  const lengths = new Set(fingerprints.map(({ length }) => length));
  const digests = new Set(fingerprints.map(({ digest }) => digest));
  const secrets = new Set<string>();
  mapTexts(record, (text) => {
    for (const { index } of text.matchAll(WORD_START)) {
      for (const length of lengths) {
        const end = index + length;
        if (end > text.length || /[A-Za-z\d]/.test(text.charAt(end))) continue;
        if (digests.has(sha256(text.slice(index, end)))) secrets.add(text.slice(index, end));
      }
    }
    return text;
  });
  return withoutSecrets(record, [...secrets]);
}
