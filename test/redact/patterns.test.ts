import { expect, it } from "vitest";
import { maskSecrets } from "../../src/redact/patterns.ts";

it.each(["Failed to fetch token: connection refused", "auth: connection timed out", "checks: PASS=3 FAIL=1"])(
  "keeps the message %s whole",
  (message) => expect(maskSecrets(message, true)).toBe(message),
);

it.each(["token: Zq8xK2mP refused", "auth: Bearer swordfish", "password: swordfish refused", "PASS=3swordfish"])(
  "removes the secret from %s",
  (message) => expect(maskSecrets(message, true)).not.toMatch(/Zq8xK2mP|swordfish/),
);
