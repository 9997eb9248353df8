import { expect, it } from "vitest";
import { parseDuration } from "../../src/base/duration.ts";

it.each([
  ["100ms", 0.1],
  ["1h30m", 5400],
  ["1.5s", 1.5],
  ["PT5M", 300],
  ["30", undefined],
  ["soon", undefined],
  ["", undefined],
])("reads %j as %s s", (text, seconds) => expect(parseDuration(text)).toBe(seconds));
