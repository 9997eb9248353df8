// Readers share one redactor and read synchronously, so what it removes from a file is gathered here.

export const REDACTED = "[redacted]";
export const MAX_SECRETS = 1000;

/** A variable, a path or a switch says where a secret is, or whether there is one. */
const NO_VALUE = /^[$/~<{]|^\.\/|^(?:none|null|enabled|disabled|\*+)$|\[redacted\]/i;
export const LIKE_PASSWORD = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^\s/=]{8,}$/;

let removed: Set<string> | undefined;

/** Runs `read`, and gives with its result the secrets that were removed meanwhile. */
export function withRemoved<Result>(read: () => Result): [Result, string[]] {
  const outer = removed;
  const own = new Set<string>();
  removed = own;
  try {
    return [read(), [...own]];
  } finally {
    removed = outer;
  }
}

/** Notes a secret, and gives what takes its place. Of `user:password` and `Bearer token`, the last part counts too. */
export function noteAndRedact(secret: string): string {
  if (!removed || removed.size >= MAX_SECRETS) return REDACTED;
  const whole = unquoted(secret);
  if (NO_VALUE.test(whole)) return REDACTED;
  for (const value of [whole, whole.replace(/^(?:[\w.-]+:(?!\/\/) *)?(?:(?:Bearer|Basic|Token) +)?/i, "")])
    if (value.length >= 4 && value.length <= 512 && !NO_VALUE.test(value)) removed.add(value);
  return REDACTED;
}

/** For a value that goes as a precaution. Most are harmless, and `APP=cart` must not take the service `cart` with it. */
export function redactAsPrecaution(value: string): string {
  return LIKE_PASSWORD.test(unquoted(value)) ? noteAndRedact(value) : REDACTED;
}

function unquoted(value: string): string {
  return /^\\?["']/.test(value) ? value.replace(/^\\?["']|\\?["']$/g, "") : value.replace(/[,.)}]+$/, "");
}
