import { expect, it } from "vitest";
import { fitsWildcard } from "../../src/base/wildcard.ts";

it.each([
  ["Drill #*", "Drill #1204", true],
  ["Drill #*", "A Drill #1", false],
  ["* build *", "shop/cart build 7", true],
  ["Is it [ok]? *", "Is it [ok]? 1", true],
  ["ab*ba", "aba", false],
  ["Drill", "Drill 2", false],
])("%j against %j is %s", (pattern, text, fits) => expect(fitsWildcard(pattern, text)).toBe(fits));
