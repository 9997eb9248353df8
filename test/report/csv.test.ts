import { expect, it } from "vitest";
import { csvField } from "../../src/report/csv.ts";
import { madeOnce } from "../support/lifetime.ts";
import { daysAgo, shop } from "../web/shop.ts";
import { digestOf, report, testedRows } from "./support.ts";

const sharedShop = madeOnce(shop);

const gist = ({ control, service, status, run }) => `${control} ${service} ${status} ${run}`;

it("gives each control's evidence with its run, time and the digest of its journal", async () => {
  const made = await sharedShop();
  const { content } = await report(made, "evidence.csv", "--framework", "dora");
  expect(content.split("\r\n")).toHaveLength(1 + 4 * 4 + 1);
  const rows = testedRows(content);
  expect(rows.map(gist)).toEqual([
    "Art. 25 db broken run:db-2",
    "Art. 25 api evidenced run:api-1",
    "Art. 11 cache stale run:cache-1",
    "Art. 11 api evidenced run:api-1",
  ]);
  for (const row of rows) expect(row.journal_sha256).toBe(digestOf(row.journal));
  expect(rows[0].started_at).toBe((await made.ask("explain", { node_id: "run:db-2" })).started_at);
});

it("shows the evidence as it stood on a date, or in one environment", async () => {
  const made = await sharedShop();
  const earlier = await report(made, "e.csv", "--as-of", daysAgo(15).slice(0, 10), "--max-age-days", "365");
  expect(testedRows(earlier.content).map(gist)).toEqual([
    "Art. 25 db evidenced run:db-1",
    "Art. 11 cache evidenced run:cache-1",
  ]);
  const staging = await report(made, "e.csv", "--environment", "staging");
  expect(testedRows(staging.content).map(gist)).toEqual(["Art. 25 db evidenced run:db-3"]);
});

it.each([
  ["plain text", "plain text"],
  ["a-b=c", "a-b=c"],
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-1", "'-1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["  =1", "'  =1"],
  ["＝1", "'＝1"],
  ["\t=1", "\\u0009=1"],
  ["a\n=1", "a\\n=1"],
  ["a;=1", `"a;'=1"`],
  ['say "a", b', '"say ""a"", b"'],
])("writes %j as a cell that is no formula", (value, field) => {
  expect(csvField(value)).toBe(field);
});
