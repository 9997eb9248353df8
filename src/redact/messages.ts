// What follows `token:` or `auth:` is often a sentence about the secret, and says why a check failed.

/** `token: expired` says what became of a secret, and not what it is. */
export const SECRET_STATUS =
  /^(?:expired|invalid|missing|revoked|required|rejected|denied|failed|malformed|rotation|revocation|not|no)(?![^\s.,;])/i;

/** How errors begin. Any other word may be the secret itself, as in `token: swordfish refused`. */
const OPENING_WORDS =
  `access an? all bad cannot can't certificate client connect context could database deadline dial dns
  empty eof error failure forbidden gateway get host http internal i/o lookup network none null ok open operation permission
  post rate read redis request response rpc server service signature socket ssl status the timeout tls too unable unknown
  upstream user vault write wrong x509 [a-z]{3,12}(?:ed|ing|tion|able)`.split(/\s+/);
const OPENING = new RegExp(
  String.raw`^: (?:${OPENING_WORDS.join("|")}|\d{1,3}(?:\.\d+)?(?:m?s|%)?)(?![^\s.,;:])(?![.:]\S)`,
  "i",
);

/** In a description, `Auth: 500ms of latency` is a heading and what follows it. */
export function isProse(name: string, rest: string): boolean {
  return /auth$/i.test(name) || (!/pass/i.test(name) && /^(?:[A-Za-z][a-z-]{0,20}|\d{1,5}[a-z%]{0,3}) \w/.test(rest));
}

/** `token: connection refused` is a sentence and `PASS=3` a count. `text` begins with the name. */
export function isMessage(name: string, text: string): boolean {
  if (/^(?:PASS|FAIL|SKIP|WARN|pass)(?:=|: )\d{1,3}(?![^\s,;])/.test(text)) return true;
  // MySQL ends a refusal with `(using password: YES)`.
  if (/^\w*tokens(?:=|: )\d{1,5}(?![^\s,;])|^password: (?:YES|NO)\)/.test(text)) return true;
  // A password may well be a plain word.
  return /(?:tokens?|auth|credentials|secret|signature)$/i.test(name) && OPENING.test(text.slice(name.length));
}
