import type { ChaosGraphError } from "../../base/errors.ts";
import { errorAt, spells, type Token } from "./tokens.ts";

const MAX_DEPTH = 40;

export type Parameters = Readonly<Record<string, unknown>>;

/** A parser's place in the tokens of a query. */
export class Cursor {
  readonly query: string;
  readonly parameters: Parameters;
  readonly #tokens: readonly Token[];
  #at = 0;
  #depth = 0;

  constructor(query: string, tokens: readonly Token[], parameters: Parameters) {
    this.query = query;
    this.#tokens = tokens;
    this.parameters = parameters;
  }

  peek(ahead = 0): Token {
    return (
      this.#tokens[this.#at + ahead] ?? { kind: "end", text: "", start: this.query.length, end: this.query.length }
    );
  }

  next(): Token {
    this.#at++;
    return this.peek(-1);
  }

  /** Whether these keywords or marks come next. */
  sees(...texts: string[]): boolean {
    return texts.every((text, ahead) => spells(this.peek(ahead), text));
  }

  seesName(ahead = 0): boolean {
    return this.peek(ahead).kind === "word" || this.peek(ahead).kind === "name";
  }

  take(...texts: string[]): boolean {
    const found = this.sees(...texts);
    if (found) this.#at += texts.length;
    return found;
  }

  /** Takes the first of `choices` that comes next. A choice may be several words. */
  takeOneOf<Choice extends string>(choices: readonly Choice[]): Choice | undefined {
    return choices.find((choice) => this.take(...choice.split(" ")));
  }

  expect(text: string): void {
    if (!this.take(text)) throw this.error(`Expected ${text}`);
  }

  name(): string {
    if (!this.seesName()) throw this.error("Expected a name");
    return this.next().text;
  }

  /** One or more items, with commas between. */
  several<T>(item: () => T): T[] {
    const items = [item()];
    while (this.take(",")) items.push(item());
    return items;
  }

  /** Any number of items, and then the closing mark. */
  until<T>(closing: string, item: () => T): T[] {
    const items = this.sees(closing) ? [] : this.several(item);
    this.expect(closing);
    return items;
  }

  nested<T>(parse: () => T): T {
    if (++this.#depth > MAX_DEPTH)
      throw this.error(`The query is nested more than ${MAX_DEPTH} deep`, "Split it with WITH.");
    const parsed = parse();
    this.#depth--;
    return parsed;
  }

  /** How far ahead the token after a bracket's partner lies. */
  pastBracket(ahead: number): number {
    for (let [at, open] = [ahead, 0]; ; at++) {
      const { kind, text } = this.peek(at);
      if (kind === "mark") open += Number("([{".includes(text)) - Number(")]}".includes(text));
      if (open === 0 || kind === "end") return at + 1;
    }
  }

  /** Whether the innermost open bracket is a `[`, as that of a comprehension is. */
  awaitsBar(): boolean {
    for (let [at, closed] = [this.#at - 1, 0]; at >= 0; at--) {
      const { kind, text } = this.peek(at - this.#at);
      if (kind === "mark") closed += Number(")]}".includes(text)) - Number("([{".includes(text));
      if (closed < 0) return text === "[";
    }
    return false;
  }

  /** The query's own text, from a token to the last one taken. */
  textSince(first: Token): string {
    return this.query.slice(first.start, this.peek(-1).end);
  }

  error(problem: string, cure?: string): ChaosGraphError {
    return errorAt(this.query, this.peek().start, problem, cure);
  }
}
