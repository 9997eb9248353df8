import { stripVTControlCharacters } from "node:util";
import { escapeRegExp, shorten } from "../base/text.ts";
import { secretsIn } from "../redact/known-secrets.ts";
import { REDACTED } from "../redact/patterns.ts";
import { Redactor } from "../redact/redactor.ts";

/** What a journal keeps of each thing that a step printed. */
const OUTPUT_LENGTH = 65_536;
/** Shorter texts turn up by chance, such as the braces in a secret JSON file, or the `4096` of `MAX_TOKENS`. */
const DISTINCT_LENGTH = 8;
/** A regular expression cannot hold a literal of any length. A short remainder stays with the piece before it. */
const PIECE = /.{1,512}(?:.{1,64}$)?/gsu;
/** A pattern for every quoting is slow to compile, so only this many secrets get one, and only those of one piece. */
const MOST_QUOTABLE = 50;
/** Tools wrap base64 at 60 columns or more. */
const BASE64 = /(?:[\w+/-]{60,}\r?\n)*[\w+/-]+={0,2}/g;

/** The secrets of one run. */
export class Secrets {
  readonly redactor: Redactor;
  readonly #known: RegExp | undefined;

  /** The redactor spares short and common words. A `declared` secret goes from outputs whatever it looks like. */
  constructor(declared: readonly string[], suspected: readonly string[]) {
    const parts = declared.flatMap((secret) => [secret.trim(), ...secret.split(/\s*\n\s*/).filter(isDistinct)]);
    this.redactor = new Redactor([...parts, ...suspected]);
    const likely = suspected.filter((secret) => isDistinct(secret) && this.redactor.text(secret) !== secret);
    const quotable = new Set([...declared, ...likely].map((secret) => secret.trim()).slice(0, MOST_QUOTABLE));
    const patterns = [...new Set([...parts, ...likely])]
      .flatMap((part) => part.match(PIECE) ?? [])
      .sort((a, b) => b.length - a.length)
      .map((piece) => (quotable.has(piece) ? piece.replace(/[^A-Za-z\d]/gu, anySpellingOf) : escapeRegExp(piece)));
    this.#known = patterns.length > 0 ? new RegExp(patterns.join("|"), "g") : undefined;
  }

  /** What a step printed, fit for a journal. It is cut last, so that no secret is left in half. */
  output(printed: string): string | undefined {
    const masked = this.#mask(stripVTControlCharacters(printed))
      .slice(0, 2 * OUTPUT_LENGTH)
      .replace(BASE64, (word) => (this.#encodesSecret(word) ? REDACTED : word));
    // Tumult's TOON has no escape for other control characters.
    const plain = this.redactor.fullText(masked, true).replace(/(?![\t\n\r])\p{Cc}/gu, "\ufffd");
    return shorten(plain, OUTPUT_LENGTH) || undefined;
  }

  #mask(text: string): string {
    return this.#known ? text.replace(this.#known, REDACTED) : text;
  }

  /** Base64 spells a secret differently after each prefix, as in `user:password`, so we decode it and look. */
  #encodesSecret(word: string): boolean {
    const known = this.#known;
    if (!known || !isDistinct(word)) return false;
    return [0, 1, 2, 3].some((skipped) => {
      const found = Buffer.from(word.slice(skipped), "base64").toString().match(known);
      // Any word might decode to a secret of two or three characters.
      return found?.some((secret) => secret.length >= 4);
    });
  }
}

/** Steps inherit our environment, and with it the likes of `PGPASSWORD`. `PWD` only sounds like one. */
export function inheritedSecrets(): string[] {
  return secretsIn({ ...process.env, PWD: undefined }).filter(isDistinct);
}

function isDistinct(text: string): boolean {
  return text.length >= DISTINCT_LENGTH;
}

const ESCAPES: Readonly<Record<string, readonly string[]>> = {
  " ": ["\\+"],
  "'": ["'\\\\''", `'"'"'`, "''", "&(?:apos|#0?39|#x27);"],
  '"': ['""', "&(?:quot|#34);"],
  "&": ["&amp;"],
  "<": ["&lt;"],
  ">": ["&gt;"],
  "\n": ["\\r\\n", "\\\\n"],
};

/** A pattern for one character, as it is or as a shell, a URL, JSON, SQL or HTML would quote it. */
function anySpellingOf(character: string): string {
  const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");
  const anyCase = (code: string): string => code.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = character.split("").map((unit) => hex(unit.charCodeAt(0), 4));
  const spellings = [
    ...(ESCAPES[character] ?? []),
    [...Buffer.from(character)].map((byte) => `%${anyCase(hex(byte, 2))}`).join(""),
    units.map((unit) => `\\\\u${anyCase(unit)}`).join(""),
    `\\\\?${units.map((unit) => `\\u${unit}`).join("")}`,
  ];
  return `(?:${spellings.join("|")})`;
}
