import { stripVTControlCharacters } from "node:util";
import { shorten } from "../model/text.ts";
import { Redactor } from "../readers/redact.ts";
import { REDACTED } from "../readers/secret-patterns.ts";

/** What a journal keeps of each thing that a step printed. */
const OUTPUT_LENGTH = 65_536;
/** Shorter lines of a secret file are punctuation, such as the braces of JSON. */
const SHORTEST_LINE = 8;

/** The secrets of one run. */
export class Secrets {
  readonly redactor: Redactor;
  readonly #declared: RegExp | undefined;

  /** The redactor spares short and common words. A `declared` secret goes from outputs whatever it looks like. */
  constructor(declared: readonly string[], suspected: readonly string[]) {
    const parts = declared.flatMap((secret) => [
      secret.trim(),
      ...secret.split(/\s*\n\s*/).filter((line) => line.length >= SHORTEST_LINE),
    ]);
    this.redactor = new Redactor([...parts, ...suspected]);
    const patterns = parts
      // A regular expression cannot hold a literal of any length.
      .flatMap((part) => part.match(/.{1,4096}/gs) ?? [])
      .sort((a, b) => b.length - a.length)
      .map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.#declared = patterns.length > 0 ? new RegExp(patterns.join("|"), "g") : undefined;
  }

  /** What a step printed, fit for a journal. It is cut last, so that no secret is left in half. */
  output(printed: string): string | undefined {
    const masked = this.#mask(stripVTControlCharacters(printed)).slice(0, 2 * OUTPUT_LENGTH);
    // Tumult's TOON has no escape for other control characters.
    const plain = this.redactor.fullText(masked, true).replace(/(?![\t\n\r])\p{Cc}/gu, "\ufffd");
    return shorten(plain, OUTPUT_LENGTH) || undefined;
  }

  #mask(text: string): string {
    return this.#declared ? text.replace(this.#declared, REDACTED) : text;
  }
}
