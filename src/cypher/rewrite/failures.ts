// The engine answers null, or something near, to most values that Neo4j rejects, and has no way to raise an error.
// It does fail on a division by zero, and names the dividend. So a dividend of ours stands for each failure.

const FAILURES = {
  integer: "toInteger() was given a number that does not fit in 64 bits. Keep it a float.",
  length: "left(), right() and substring() count from 0 up, and were given a negative number.",
  step: "range() was given a step of 0.",
  time: "date() or datetime() was given text that is not a time. Write it as 2026-07-04T09:30:00Z.",
} as const;

type Failure = keyof typeof FAILURES;

const FIRST_DIVIDEND = 7_310_582_946_100;

function division(failure: string): string {
  return `${FIRST_DIVIDEND + Object.keys(FAILURES).indexOf(failure)} / 0`;
}

/** The value of `code`, except that the query fails on a row for which `test` holds. */
export function failingIf(test: string, failure: Failure, code: string): string {
  return `(CASE WHEN ${test} THEN ${division(failure)} ELSE ${code} END)`;
}

/** Our words for an error of the engine's, if `failingIf` caused it. */
export function failureIn(message: string): string | undefined {
  return Object.entries(FAILURES).find(([failure]) => message.includes(division(failure)))?.[1];
}
