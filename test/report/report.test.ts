import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it, vi } from "vitest";
import { csvField } from "../../src/report/csv.ts";
import { gatherReport } from "../../src/report/gather.ts";
import { reportPage } from "../../src/report/page.ts";
import { chaosgraph } from "../support/command.ts";
import { scratch } from "../support/scratch.ts";
import { testStore } from "../support/test-store.ts";
import { tumultStore } from "../support/tumult-store.ts";
import { describeInBrowser, openPage, overflowing, texts } from "../web/browser.ts";
import { daysAgo, ODD_NAMES, ODD_TARGETS, oddShop, SLOW_DB, shop } from "../web/shop.ts";

async function report({ folder, store }, out: string, ...flags: string[]) {
  const { code, stdout, stderr } = await chaosgraph(folder, ["report", "--out", out, "--store", store, ...flags]);
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: `Wrote ${out}\n` });
  const path = join(folder, out);
  return { content: readFileSync(path, "utf8"), url: pathToFileURL(path).href, stderr };
}

const digestOf = (path: string) => createHash("sha256").update(readFileSync(path)).digest("hex");

/** The tested rows of a CSV whose fields need no quotes. */
function testedRows(csv: string) {
  const [head, ...rows] = csv
    .trim()
    .split("\r\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((field, at) => [head[at], field]))).filter(({ run }) => run);
}

const gist = ({ control, service, status, run }) => `${control} ${service} ${status} ${run}`;

it("gives each control's evidence with its run, time and the digest of its journal", async () => {
  const made = await shop();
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
  const made = await shop();
  const earlier = await report(made, "e.csv", "--as-of", daysAgo(15).slice(0, 10), "--max-age-days", "365");
  expect(testedRows(earlier.content).map(gist)).toEqual([
    "Art. 25 db evidenced run:db-1",
    "Art. 11 cache evidenced run:cache-1",
  ]);
  const staging = await report(made, "e.csv", "--environment", "staging");
  expect(testedRows(staging.content).map(gist)).toEqual(["Art. 25 db evidenced run:db-3"]);
});

it("says so when no run counts toward the framework", async () => {
  const { content, stderr } = await report(await shop(), "soc.html", "--framework", "SOC 2");
  for (const text of [content, stderr]) expect(text).toContain("No conclusive run in scope maps to these controls");
  expect(content).toContain("SOC2 CC7.5");
  expect(content).not.toContain("DORA Art.");
});

it("lists a break as open although the experiment has since passed on another service", async () => {
  const made = await shop();
  await made.add({ ...SLOW_DB, faults: ["tumult-net::inject_latency cache:6379"] }, [
    { id: "moved", at: daysAgo(1), environment: "production" },
  ]);
  const { history, weaknesses, runs } = await gatherReport(made.workspace, {});
  expect(history.counts).toMatchObject({ regressed: 0, failing: 0 });
  expect(weaknesses).toMatchObject([{ id: "exp:Slow database", state: "regressed", shown_by: "run:db-2" }]);
  expect(runs.get("run:db-2")?.services).toEqual(["svc:db"]);
});

it("claims no run that it left out, and no date that is still to come", async () => {
  const made = await shop();
  const page = async (subject) => reportPage(await gatherReport(made.workspace, subject), "1");
  expect(await page({ environment: "staging" })).toMatch(/As of<\/dt><dd>[\d :-]+<\/dd>.*retired are left out/s);
  expect(await page({ as_of: daysAgo(-2).slice(0, 10) })).toContain("still to come");
  expect(await page({ as_of: daysAgo(0).slice(0, 10) })).toContain("Later runs are left out");
});

it("reads a store of Tumult's, and says that its runs have no digest", async () => {
  const folder = scratch();
  const store = await tumultStore(join(folder, "lake.duckdb"), "lake");
  const { content } = await report({ folder, store }, "lake.html");
  expect(content).toContain("run:t-broke");
  expect(content).toContain("No digest was recorded for this run.");
});

it("starts again if the store is written while it asks", async () => {
  const made = await shop();
  const view = made.workspace.begin().view();
  const records = view.records.bind(view);
  vi.spyOn(view, "records").mockImplementationOnce(async (...args) => {
    await made.add(SLOW_DB, [{ id: "db-4", at: daysAgo(1), environment: "production" }]);
    return records(...args);
  });
  const { map, runs } = await gatherReport(made.workspace, {});
  expect(map.counts.broke).toBe(0);
  expect([...runs.keys()]).toContain("run:db-4");
});

it("refuses a bad request, and leaves every file as it was", async () => {
  const made = await shop();
  writeFileSync(join(made.folder, "old.html"), "old");
  mkdirSync(join(made.folder, "folder.html"));
  const files = readdirSync(made.folder);
  const cases = [
    [[], 2, /--out/],
    [["--out", "graph.duckdb"], 2, /must end in \.html or \.csv/],
    [["--out", "old.html", "--as-of", "soon"], 2, /--as-of "soon" is not a date/],
    [["--out", "old.html", "--framework", "DORRA"], 1, /Did you mean "DORA"/],
    [["--out", "missing/new.html"], 1, /its folder does not exist/],
    [["--out", "folder.html"], 1, /it is a folder/],
  ] as const;
  for (const [flags, code, message] of cases) {
    const answer = await chaosgraph(made.folder, ["report", "--store", made.store, ...flags]);
    expect(answer).toEqual({ code, stdout: "", stderr: expect.stringMatching(message) });
  }
  expect(readdirSync(made.folder)).toEqual(files);
  expect(readFileSync(join(made.folder, "old.html"), "utf8")).toBe("old");

  const empty = testStore();
  await expect(gatherReport(empty.workspace, {})).rejects.toThrow("chaosgraph ingest");
  expect(existsSync(empty.store)).toBe(false);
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

describeInBrowser("the report in Chromium", () => {
  it("is one file with the map, weaknesses, evidence and coverage, which gives its CSV and prints", async () => {
    const made = await shop();
    const { url, content } = await report(made, "report.html", "--framework", "DORA");
    expect(content).not.toMatch(/<script|<link|<img|https?:/);
    const page = await openPage(url);
    await texts(page.locator("h2")).toEqual([
      "Summary",
      "Service map",
      "Open weaknesses",
      "Evidence",
      "Coverage",
      "Terms",
    ]);
    expect((await page.locator(".map text").allTextContents()).sort()).toEqual(["! cache", "– web", "✓ api", "✕ db"]);
    expect(await page.locator(".map path").count()).toBe(3);
    await texts(page.locator(".controls tbody tr")).toContain("DORA Art. 25: Testing of ICT tools and systems 1 0 1 2");
    await texts(page.locator(".weaknesses tbody tr")).toEqual([
      expect.stringMatching(
        /^Slow database aimed at db ✕ regressed .* in production Check “healthy” failed, saw down.* Rollback failed: undo .* run:db-2$/,
      ),
    ]);
    await texts(page.locator(".coverage tbody tr")).toContain(`db 2 ✕ broke${" – untested".repeat(6)}`);

    const csv = (await report(made, "report.csv", "--framework", "DORA")).content;
    await texts(page.locator(".evidence td:last-child")).toEqual(
      testedRows(csv).map(({ run, journal }) => `${run} ${journal} ${digestOf(journal)}`),
    );
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save as CSV").click()]);
    expect(readFileSync(await download.path(), "utf8")).toBe(csv);
    const pages = (await page.pdf({ preferCSSPageSize: true })).toString("latin1").match(/\/Type \/Page\b/g);
    expect(pages?.length).toBeLessThanOrEqual(5);
  });

  it("shows odd names as text, on screen and on paper", async () => {
    const made = await oddShop();
    const page = await openPage((await report(made, "odd.html")).url);
    const column = async (cells: string) => (await page.locator(cells).allTextContents()).sort();
    const services = [...ODD_NAMES, ...ODD_TARGETS].sort();
    expect(await column(".evidence td:nth-child(3)")).toEqual(ODD_NAMES.toSorted());
    expect(await column(".coverage td:first-child")).toEqual(services);
    expect(await page.locator(".map svg").count()).toBe(services.length);
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await overflowing(page)).toEqual([]);
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 960, height: 700 });
    expect(await overflowing(page)).toEqual([]);
    expect((await report(made, "odd.csv")).content).toContain(",'+1+1,broken,,'=1+1,");
  });
});
