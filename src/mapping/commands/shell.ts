import { parse } from "shell-quote";

const MAX_LINE_LENGTH = 16_384;
const HERE_DOCUMENT = /<<-? ?["']?(\w+)["']?(.*)\n[\s\S]*?(?:\n\s*\1(?=\n|$)|$)/g;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
// What shell-quote does not know: a line break ends a command, a comment ends with its line, and `2>` is one operator.
const QUOTED_OR_SPECIAL = /\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|(?<!\S)(?:#.*|\d(?=[<>]))|[\n#]/g;
const SPECIAL: Readonly<Record<string, string>> = { "\n": " ; ", "\\\n": " ", "#": "\\#" };

export interface ShellCommand {
  readonly words: readonly string[];
  /** The files that it redirects its output to. */
  readonly writes: readonly string[];
}

/** The simple commands of a shell line, those inside `$(…)` included. Variables stay as they are written. */
export function commandsOf(line: string): ShellCommand[] {
  const substituted: string[] = [];
  const outer = line
    .slice(0, MAX_LINE_LENGTH)
    .replace(HERE_DOCUMENT, "$2")
    .replace(SUBSTITUTION, (_whole, inParentheses?: string, inBackticks?: string) => {
      substituted.push(inParentheses ?? inBackticks ?? "");
      return "$_";
    });
  return [outer, ...substituted].flatMap(split);
}

function split(line: string): ShellCommand[] {
  const prepared = line.replace(QUOTED_OR_SPECIAL, (found) => SPECIAL[found] ?? (/^[#\d]/.test(found) ? "" : found));
  let command: { words: string[]; writes: string[] } = { words: [], writes: [] };
  const commands = [command];
  let redirection = "";
  for (const token of tokensOf(prepared)) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    if (word !== undefined) {
      if (!redirection) command.words.push(word);
      else if (/>\|?$/.test(redirection) && word !== "/dev/null") command.writes.push(word);
      redirection = "";
    } else if (typeof token !== "string" && "op" in token && /[<>](?!\()/.test(token.op)) {
      redirection = token.op;
    } else {
      command = { words: [], writes: [] };
      commands.push(command);
    }
  }
  return commands.filter(({ words }) => words.length > 0);
}

function tokensOf(line: string): ReturnType<typeof parse> {
  try {
    return parse(line, (name) => `\${${name}}`);
  } catch {
    // A line that a shell would reject, such as one with `${` left open, tells us nothing.
    return [];
  }
}
