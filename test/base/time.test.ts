import { expect, it } from "vitest";
import { formatTime, parseTime } from "../../src/base/time.ts";

const TIME = 1783157400_000000000n;

it.each([
  ["2026-07-04T09:30:00Z", TIME],
  ["2026-07-04T09:30:00", TIME],
  ["2026-07-04 09:30", TIME],
  ["2026-07-04t09:30:00.123456789z", TIME + 123456789n],
  ["2026-07-04 09:30:00,5 UTC", TIME + 500000000n],
  ["2026-07-04T15:00:00+05:30", TIME],
  ["2026-07-04 02:30:00 -0700 PDT", TIME],
  ["2026/07/04 09:30:00", TIME],
  ["20260704T093000Z", TIME],
  ["Sat, 04 Jul 2026 09:30:00 GMT", TIME],
  ["July 4, 2026 09:30", TIME],
  ["2026-07-04", TIME - 34200_000000000n],
])("reads %s", (text, ns) => {
  expect(parseTime(text)).toBe(ns);
});

it.each([
  "2026-02-29",
  "2026-13-01",
  "2026-00-10",
  "2026-07-04T25:00",
  "04/07/2026",
  "2026-07-04 09:30 CST",
  "soon",
  "",
])("does not guess at %j", (text) => {
  expect(parseTime(text)).toBeUndefined();
});

it("writes whole seconds in UTC", () => {
  expect(formatTime(TIME + 999999999n)).toBe("2026-07-04T09:30:00Z");
});
