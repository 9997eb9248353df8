import { ChaosGraphError } from "../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { parseTime } from "../base/time.ts";
import { MAX_NAME_LENGTH, MAX_TIME_NS } from "./limits.ts";
import { UNDECODABLE } from "./text.ts";

/** The words of a refusal for a value that is not `what` it should be. */
export function notAsExpected(value: unknown, what: string): string {
  return value === undefined
    ? `is missing. Add it (${what}), or if the file was cut short, replace it with a whole copy`
    : `must be ${what}. Correct it, or replace the file with the one that the tool wrote`;
}

/** A value in a document, which knows its path so that a refusal can name it. Refusals never quote the value. */
export class Field {
  readonly value: Json | undefined;
  readonly #parent: Field | undefined;
  readonly #key: string | number;
  #fileText: string;

  constructor(value: Json | undefined, parent?: Field, key: string | number = "") {
    this.value = value;
    this.#parent = parent;
    this.#key = key;
    this.#fileText = parent ? parent.#fileText : "";
  }

  /** Tells a document the text of its file, by which `id` knows an undecodable byte from an escaped NUL. */
  from(fileText: string): this {
    this.#fileText = fileText;
    return this;
  }

  get path(): string {
    const above = this.#parent?.path ?? "";
    if (typeof this.#key === "number") return `${above}[${this.#key}]`;
    // One of several documents in a file is called by its place, as in `line 7:`.
    return above ? `${above}${above.endsWith(":") ? " " : "."}${this.#key}` : this.#key;
  }

  /** This field, unless it is missing or null: `field.optional?.text()`. */
  get optional(): Field | undefined {
    return this.value === undefined || this.value === null ? undefined : this;
  }

  has(key: string): boolean {
    return isObject(this.value) && Object.hasOwn(this.value, key);
  }

  /** Below a missing field, every field is missing. */
  get(key: string): Field {
    return new Field(this.optional?.object()[key], this, key);
  }

  object(): JsonObject {
    return isObject(this.value) ? (this.value as JsonObject) : this.expected("an object");
  }

  entries(): [string, Field][] {
    return Object.keys(this.optional?.object() ?? {}).map((key) => [key, this.get(key)]);
  }

  list(limit = Number.POSITIVE_INFINITY): Field[] {
    if (!Array.isArray(this.value)) return this.expected("a list");
    if (this.value.length > limit) this.refuse(`has more than ${limit} entries. Split the experiment`);
    return this.value.map((item: Json, index) => new Field(item, this, index));
  }

  /** A list that may be missing. */
  items(limit?: number): Field[] {
    return this.optional?.list(limit) ?? [];
  }

  /** Takes numbers and booleans too, since TOON written by hand leaves `title: 2026` unquoted. */
  text(): string {
    return this.value === undefined || typeof this.value === "object" ? this.expected("text") : String(this.value);
  }

  /** For telling what a document is, where a value of the wrong type is no fault: it gives empty text. */
  get plain(): string {
    return typeof this.value === "object" ? "" : String(this.value ?? "");
  }

  /** Text that becomes part of a node's id. */
  name(): string {
    const name = this.text();
    if (name.length > MAX_NAME_LENGTH) this.refuse(`is longer than ${MAX_NAME_LENGTH} characters. Shorten it`);
    return name;
  }

  id(): string {
    const id = this.name();
    const hadNul = id.includes(UNDECODABLE) && !this.#fileText.includes(UNDECODABLE);
    return hadNul || /^$|[\p{Cc}\u2028\u2029]/u.test(id) ? this.expected("an id without control characters") : id;
  }

  boolean(): boolean {
    return typeof this.value === "boolean" ? this.value : this.expected("true or false");
  }

  /** A number that a run can do without: anything else gives undefined, and no refusal. */
  measure(): number | undefined {
    return typeof this.value === "number" && Number.isFinite(this.value) ? this.value : undefined;
  }

  milliseconds(): number {
    const value = this.measure() ?? -1;
    return value >= 0 && value <= Number.MAX_SAFE_INTEGER ? Math.round(value) : this.expected("a number, 0 or more");
  }

  oneOf<const T extends string>(choices: readonly T[]): T {
    const value = typeof this.value === "string" ? this.value.trim().toLowerCase() : undefined;
    return choices.find((choice) => choice === value) ?? this.expected(`one of ${choices.join(", ")}`);
  }

  nanoseconds(): bigint {
    const { value } = this;
    const whole = typeof value === "string" ? /^-?\d{1,30}$/.test(value) : Number.isInteger(value);
    return whole ? this.#storable(BigInt(value as string | number)) : this.expected("whole nanoseconds since 1970");
  }

  time(): bigint {
    const time = typeof this.value === "string" ? parseTime(this.value) : undefined;
    return time === undefined ? this.expected("a time such as 2026-07-04T09:30:00Z") : this.#storable(time);
  }

  /** A time, or seconds or milliseconds since 1970, which their number of digits tells apart. */
  instant(): bigint {
    const [, seconds, milliseconds] = /^(?:(\d{9,10}(?:\.\d+)?)|(\d{13}))$/.exec(this.plain) ?? [];
    const count = seconds ? Math.round(Number(seconds) * 1000) : milliseconds;
    return count === undefined ? this.time() : this.#storable(BigInt(count) * 1_000_000n);
  }

  #storable(time: bigint): bigint {
    return time >= 0n && time <= MAX_TIME_NS ? time : this.expected("a time between 1970 and 2262");
  }

  expected(what: string): never {
    return this.refuse(notAsExpected(this.value, what));
  }

  refuse(problem: string): never {
    const { path } = this;
    const subject = path === "" || path.endsWith(":") ? `${path} the document`.trimStart() : path;
    throw new ChaosGraphError(`${subject} ${problem}`);
  }
}
