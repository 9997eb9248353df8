/** The tools word their messages for an agent, which has arguments and other tools where a reader has fields and tabs. */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/^node not found: (.*?)\.(?= Did you mean| List what)/s, 'Nothing is called "$1".'],
  [/List what there is with query(?:, kind \w+)?\./, "Try the search."],
  [/^(\S+) is of the kind (\w+)\. This takes: .*/s, "This page cannot show $1, which is a $2."],
  [/^as_of (?=")/, "The date "],
  [/The offset is past the last of the [\d,]+(?: nodes)?\./, "This page is past the last one."],
  [/ ?blast-radius gives those that depend on it\./, ""],
  [/Give a service to see its history\./, "That service's page has the run."],
  [/with topology import/, "with chaosgraph topology import"],
  [/\b(Give (?:it|long lists)) in params\b/, "$1 under Parameters"],
  [/\brow_cap\b/g, "the row cap"],
  [/\bnext_offset\b/g, "the next page"],
];

export function forReader(message: string): string {
  return REWORDINGS.reduce((text, [pattern, plain]) => text.replace(pattern, plain), message);
}
