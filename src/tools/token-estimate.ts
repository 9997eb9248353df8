const [MARK, SPACE, DIGIT, UPPER, VOWEL, CONSONANT, CLUSTER] = [0, 1, 2, 3, 4, 5, 6];
const SORTS = 7;
const ASCII = 128;

/**
 * What an ASCII character costs after one of the sort `last`, in hundredths of a token, and its own sort. A word costs a
 * token and a little per letter; what reads like no word (clusters of consonants, changes of case) costs much more.
 */
function costOf(character: string, last: number): { hundredths: number; sort: number } {
  const inWord = last >= UPPER;
  if (/[aeiou]/.test(character)) return { hundredths: inWord ? 25 : 100, sort: VOWEL };
  if (/[a-z]/.test(character)) {
    const sort = inWord && last !== VOWEL ? CLUSTER : CONSONANT;
    return { hundredths: last === CLUSTER ? 75 : inWord ? 25 : 100, sort };
  }
  if (/[A-Z]/.test(character)) return { hundredths: last === UPPER ? 70 : 120, sort: UPPER };
  if (/\d/.test(character)) return { hundredths: last === DIGIT ? 34 : last === SPACE ? 200 : 100, sort: DIGIT };
  if (character === " ") return { hundredths: 0, sort: SPACE };
  // JSON's own punctuation comes in clusters that are one token each.
  return { hundredths: last !== MARK ? 100 : /[":,]/.test(character) ? 10 : 70, sort: MARK };
}

// Every answer is measured, and looking a character up is several times quicker than branching on it.
const CASES = Array.from({ length: SORTS * ASCII }, (_, at) =>
  costOf(String.fromCharCode(at % ASCII), Math.floor(at / ASCII)),
);
const COSTS = Uint8Array.from(CASES, ({ hundredths }) => hundredths);
const NEXT_SORTS = Uint8Array.from(CASES, ({ sort }) => sort);

/** Errs on the high side of what a tokenizer would count, in one pass and with no vocabulary. */
export function estimateTokens(text: string): number {
  let hundredths = 0;
  let last = MARK;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < ASCII) {
      hundredths += COSTS[last * ASCII + code] ?? 0;
      last = NEXT_SORTS[last * ASCII + code] ?? MARK;
    } else {
      hundredths += code < 0x800 || (code >= 0xd800 && code <= 0xdfff) ? 200 : 300;
      last = MARK;
    }
  }
  return Math.ceil(hundredths / 100);
}
