import { expect, it } from "vitest";
import { shortenInside } from "../../src/base/text.ts";

it("keeps both ends of a long text, and no half of a character", () => {
  expect(shortenInside("Traceback: a, b, c, KeyError", 20)).toBe("Traceback…, KeyError");
  expect(shortenInside("short", 20)).toBe("short");
  for (const length of [7, 8, 9, 10]) expect(shortenInside("😀".repeat(9), length)).toMatch(/^(?:😀)+…(?:😀)+$/u);
});
