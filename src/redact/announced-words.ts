import { LIKE_PASSWORD, noteAndRedact } from "./removed.ts";

// A UUID or `Winter2024x` may be a name, and so may whatever follows the word "password". One that is both is a secret,
// whichever program or message it is in.

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const WORD = /(?<=[\s'"`>:%])[^\s'"`<>:%,;()[\]{}]{8,}/g;
/** A class, a setting or a file, such as `OAuth2Exception`. */
const LIKE_CODE = /(?:Exception|Error)$|\.[a-z]{2,}|^[-$]/;
const ABOUT_SECRET = String.raw`(?:pass(?:word|wd|phrase)|(?:store|key)pass|token|secret|\b(?:api|access|unseal|licen[cs]e)[ _-]?key)`;
const QUOTE = "[\"'`]?";

const DIRECTLY_BEFORE = new RegExp(
  [
    `${ABOUT_SECRET}(?: is| was| provided| \\d)?:? +${QUOTE}`,
    // `-u admin -p …`, `-U admin%…` and `-a admin:…`
    String.raw`\s(?:-u|--user(?:name)?)[ =]\S+ +-[pw] +${QUOTE}`,
    String.raw`\s-[ua] +${QUOTE}[\w.@\\-]+[:%]`,
    String.raw`<(?:\w+:)?(?:password|secret|token|apikey)(?: [^<>]*)?>`,
  ]
    .map((form) => `${form}$`)
    .join("|"),
  "i",
);
/** As in `change_password app …`. A UUID this far off is more often the id of a user or a request. */
const SHORTLY_BEFORE = new RegExp(
  String.raw`(?:(?:password|add_user) +[\w.@-]+|passwd(?: +[\w./@-]+){1,3}) +${QUOTE}$`,
  "i",
);
const MAY_ANNOUNCE = /pass|token|secret|key|user|\s-[ua] /i;
const REACH = 120;

/** Removes the words that could be a password or a key, and that the text before them says to be one. */
export function maskAnnouncedWords(text: string, before = ""): string {
  const whole = before.slice(-REACH) + text;
  if (!MAY_ANNOUNCE.test(whole)) return text;
  const start = whole.length - text.length;
  return whole
    .replace(WORD, (found, at: number) => {
      const word = found.replace(/\.$/, "");
      const isPassword = LIKE_PASSWORD.test(word) && !LIKE_CODE.test(word);
      if (at < start || !(isPassword || UUID.test(word))) return found;
      const lead = whole.slice(Math.max(0, at - REACH), at);
      const isSecret = DIRECTLY_BEFORE.test(lead) || (isPassword && SHORTLY_BEFORE.test(lead));
      return isSecret ? noteAndRedact(word) + found.slice(word.length) : found;
    })
    .slice(start);
}
