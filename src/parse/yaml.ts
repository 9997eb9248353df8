import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { ChaosGraphError } from "../base/errors.ts";
import { isObject, type Json } from "../base/json.ts";
import { wellFormed } from "../base/text.ts";
import { Field } from "./field.ts";
import { MAX_ALIASED_VALUES, MAX_DEPTH, MAX_YAML_ENTRIES, MAX_YAML_LENGTH, MAX_YAML_LINES } from "./limits.ts";
import { lineCounter } from "./syntax.ts";

/** A value tagged `!reset` or `!override`, as Compose allows, is read as an object with this one key. */
export const REPLACEMENT = "!override";

type Refuse = (position: number | undefined, problem: string) => never;

// Loading the package takes longer than most commands do, and few of them meet YAML.
function library(): typeof Yaml {
  return createRequire(import.meta.url)("yaml") as typeof Yaml;
}

/** The documents of a YAML stream, without the empty ones. Where there are several, each knows its line. */
export function parseYaml(text: string): Field[] {
  if (text.length > MAX_YAML_LENGTH) throw new ChaosGraphError(tooMuch(`${MAX_YAML_LENGTH / 2 ** 20} MiB of YAML`));
  if (text.split(/[\n,[{]|[-?] (?= *[-?] )/, MAX_YAML_LINES + 2).length > MAX_YAML_LINES + 1) {
    throw new ChaosGraphError(tooMuch(`${MAX_YAML_LINES} lines or values of YAML`));
  }
  const lineOf = lineCounter(text);
  const refuse: Refuse = (position, problem) => {
    throw new ChaosGraphError(`line ${lineOf(position ?? 0)}: ${problem}`);
  };
  const { Composer } = library();
  const values = new Values(refuse);
  const documents: [Json, number][] = [];
  // The library's own check for repeated keys takes quadratic time.
  for (const { errors, contents } of new Composer({ uniqueKeys: false }).compose(tokensOf(text, refuse))) {
    const [error] = errors;
    // Its messages quote the file, which may hold secrets.
    const problem = error?.code.toLowerCase().replaceAll("_", " ");
    if (error) refuse(error.pos[0], `not valid YAML (${problem}). Correct it, or replace the file with a whole copy`);
    const value = values.of(contents, 0);
    if (value !== null) documents.push([value, lineOf(contents?.range[0] ?? 0)]);
  }
  return documents.map(([value, line]) => new Field(value, undefined, documents.length > 1 ? `line ${line}:` : ""));
}

function tooMuch(limit: string): string {
  return `more than ${limit}. Export it as JSON, or split it`;
}

const INVALID = "not valid YAML. Correct it, or replace it with a whole copy";
const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep. Remove the value that is so nested`;

function* tokensOf(text: string, refuse: Refuse): Generator<Yaml.CST.Token> {
  const { Lexer, Parser } = library();
  const parser = new Parser();
  let unbroken = 0;
  for (const lexeme of new Lexer().lex(text)) {
    // No value needs so many tokens, and the library would build an error for each.
    unbroken = lexeme === "\n" || lexeme === "," ? 0 : unbroken + 1;
    if (unbroken > 20 * MAX_DEPTH) refuse(parser.offset, INVALID);
    for (const token of parser.next(lexeme)) {
      if (token.type === "error") refuse(token.offset, INVALID);
      yield token;
    }
    if (parser.stack.length > MAX_DEPTH) refuse(parser.offset, TOO_DEEP);
    const open = parser.stack.at(-1);
    // The parser keeps an empty entry ready for the next.
    if (open && "items" in open && open.items.length > MAX_YAML_ENTRIES + 1) {
      refuse(open.offset, tooMuch(`${MAX_YAML_ENTRIES} entries in one map or list`));
    }
  }
  yield* parser.end();
}

/** Turns nodes into plain values, with a bound on what aliases may add. */
class Values {
  readonly #yaml = library();
  readonly #anchors = new Map<string, { value: Json; size: number; height: number }>();
  readonly #refuse: Refuse;
  #size = 0;
  #aliased = 0;
  #deepest = 0;

  constructor(refuse: Refuse) {
    this.#refuse = refuse;
  }

  of(node: unknown, depth: number): Json {
    if (!this.#yaml.isNode(node)) return null;
    if (this.#yaml.isAlias(node)) return this.#alias(node, depth);
    const [before, deepest] = [this.#size++, this.#deepest];
    this.#deepest = depth;
    const value = this.#plain(node, depth);
    if (node.anchor)
      this.#anchors.set(node.anchor, { value, size: this.#size - before, height: this.#deepest - depth });
    this.#deepest = Math.max(deepest, this.#deepest);
    if (node.tag === "!reset") return { [REPLACEMENT]: null };
    return node.tag === "!override" ? { [REPLACEMENT]: value } : value;
  }

  #alias({ source, range }: Yaml.Alias, depth: number): Json {
    const { value, size, height } =
      this.#anchors.get(source) ?? this.#refuse(range?.[0], "an alias has no whole anchor before it. Add the anchor");
    this.#size += size;
    this.#aliased += size;
    this.#deepest = Math.max(this.#deepest, depth + height);
    if (this.#deepest > MAX_DEPTH) this.#refuse(range?.[0], TOO_DEEP);
    if (this.#aliased > MAX_ALIASED_VALUES) {
      this.#refuse(range?.[0], `aliases expand to more than ${MAX_ALIASED_VALUES} values. Use fewer of them`);
    }
    return value;
  }

  #plain(node: Yaml.Scalar | Yaml.YAMLMap | Yaml.YAMLSeq, depth: number): Json {
    if (this.#yaml.isSeq(node)) return node.items.map((item) => this.of(item, depth + 1));
    if (this.#yaml.isMap(node)) return this.#map(node, depth);
    const { value, source } = node;
    if (value === null || typeof value === "boolean" || typeof value === "number") return value;
    return wellFormed(typeof value === "string" ? value : (source ?? ""));
  }

  #map({ items, range }: Yaml.YAMLMap, depth: number): Json {
    const own = new Map<string, Json>();
    for (const pair of items) {
      const key = this.of(pair.key, depth + 1);
      const name = typeof key === "object" ? "" : String(key);
      const value = this.of(pair.value, depth + 1);
      // Helm charts often print a label twice. With one value, that is not ambiguous.
      if (own.has(name) && (depth === 0 || own.get(name) !== value)) {
        const place = this.#yaml.isNode(pair.key) ? pair.key.range : range;
        this.#refuse(place?.[0], "a key is repeated. Remove one, or if exports were joined, put --- between them");
      }
      own.set(name, value);
    }
    const merged = [own.get("<<")].flat().reverse();
    const entries = [...merged.flatMap((map) => (isObject(map) ? Object.entries(map) : [])), ...own];
    return Object.fromEntries(entries.filter(([name]) => name !== "<<" && name !== "__proto__")) as Json;
  }
}
