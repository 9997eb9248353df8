import { Field } from "../../../parse/field.ts";
import { endOfJson, lineCounter, parseDocument } from "../../../parse/syntax.ts";

export function startsAsJson(text: string): boolean {
  return /^\s*[{[]/.test(text);
}

export function hasKeys(text: string, ...keys: string[]): boolean {
  return keys.every((key) => new RegExp(`"${key}"\\s*:`).test(text));
}

/** Whether the first line is a whole document, with more lines after it. */
export function isJsonLines(text: string): boolean {
  const line = /^\s*[{[].*\n(?=\s*\S)/.exec(text)?.[0];
  return line !== undefined && endOfJson(line, 0) < line.length;
}

/** The documents of JSON Lines, or of answers one after another. `firstLine` is given for a part of JSON Lines. */
export function* jsonValues(text: string, firstLine?: number): Generator<Field> {
  if (firstLine === undefined && !isJsonLines(text)) yield* valuesAt(text, 1, "");
  else {
    let number = firstLine ?? 1;
    for (const line of text.split("\n")) yield* valuesAt(line, number, `line ${number++}:`);
  }
}

function valuesAt(text: string, line: number, path: string): Field[] {
  if (!/\S/.test(text)) return [];
  try {
    // No time is read and nothing is walked in depth, so the plain parser will do, at a third of the cost.
    return [new Field(JSON.parse(text), undefined, path)];
  } catch {
    return valuesInSequence(text, line);
  }
}

function valuesInSequence(text: string, firstLine: number): Field[] {
  const [next, lineOf] = [/\S/g, lineCounter(text)];
  const values: Field[] = [];
  for (let found = next.exec(text); found; found = next.exec(text)) {
    next.lastIndex = endOfJson(text, found.index);
    const line = lineOf(found.index) + firstLine - 1;
    const value = parseDocument(text.slice(found.index, next.lastIndex), "JSON", line);
    values.push(new Field(value, undefined, `line ${line}:`));
  }
  return values;
}
