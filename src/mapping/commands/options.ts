/** A command's words, sorted into flags and operands. */
export interface Options {
  readonly operands: readonly string[];
  /** The words after `--`, or from the first operand on when parsing stops there. */
  readonly rest: readonly string[];
  /** The values given to any of these flags, in order. */
  values(...flags: readonly string[]): string[];
}

/** The flags that take a value, written as one text. */
export function flags(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/));
}

/** Reads `-t 5`, `-t5`, `-it`, `--time 5` and `--time=5`. */
export function parseOptions(words: readonly string[], valued: ReadonlySet<string>, stopAtOperand = false): Options {
  const operands: string[] = [];
  const given: [flag: string, value: string][] = [];
  let index = 0;
  for (; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") {
      index++;
      break;
    }
    if (!word.startsWith("-")) {
      if (stopAtOperand) break;
      operands.push(word);
      continue;
    }
    const [flag, joined] = splitFlag(word, valued);
    given.push([flag, joined ?? (valued.has(flag) ? (words[++index] ?? "") : "")]);
  }
  return {
    operands,
    rest: words.slice(index),
    values: (...names) => given.filter(([flag]) => names.includes(flag)).map(([, value]) => value),
  };
}

/** For commands whose first operand is followed by another command. */
export function leadingOptions(words: readonly string[], valued: ReadonlySet<string>): Options {
  return parseOptions(words, valued, true);
}

function splitFlag(word: string, valued: ReadonlySet<string>): [flag: string, value?: string] {
  if (word.startsWith("--")) {
    const equals = word.indexOf("=");
    return equals < 0 ? [word] : [word.slice(0, equals), word.slice(equals + 1)];
  }
  const at = word.split("").findIndex((letter, index) => index > 0 && valued.has(`-${letter}`));
  return at < 0 ? [word] : [`-${word[at]}`, word.slice(at + 1).replace(/^=/, "") || undefined];
}
