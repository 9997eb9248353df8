const [LOWER, UPPER, DIGIT, SPACE, MARK] = [0, 1, 2, 3, 4];
const IS_VOWEL = Uint8Array.from({ length: 128 }, (_, code) => Number("aeiou".includes(String.fromCharCode(code))));

/**
 * Errs on the high side of what a tokenizer would count, in one pass and with no vocabulary. A word costs a token and a
 * little per letter; what reads like no word (clusters of consonants, changes of case, other scripts) costs much more.
 */
export function estimateTokens(text: string): number {
  let [tokens, last, consonants] = [0, MARK, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    let sort = MARK;
    if (code >= 97 && code <= 122) {
      sort = LOWER;
      consonants = IS_VOWEL[code] ? 0 : last <= UPPER ? consonants + 1 : 1;
      tokens += last > UPPER ? 1 : consonants > 2 ? 0.75 : 0.25;
    } else if (code >= 65 && code <= 90) {
      sort = UPPER;
      tokens += last === UPPER ? 0.7 : 1.2;
    } else if (code >= 48 && code <= 57) {
      sort = DIGIT;
      tokens += last === DIGIT ? 0.34 : last === SPACE ? 2 : 1;
    } else if (code === 32) {
      sort = SPACE;
    } else if (code < 128) {
      // JSON's own punctuation comes in clusters that are one token each.
      tokens += last !== MARK ? 1 : code === 34 || code === 58 || code === 44 ? 0.1 : 0.7;
    } else {
      tokens += code < 0x800 || (code >= 0xd800 && code <= 0xdfff) ? 2 : 3;
    }
    last = sort;
  }
  return Math.ceil(tokens);
}
