import { spawnSync } from "node:child_process";
import { Hono } from "hono";
import { expect, it } from "vitest";
import { metricsRoute } from "../../src/server/metrics.ts";
import { run, slow, topology } from "../questions/support.ts";
import { madeOnce } from "../support/lifetime.ts";
import { describeUnless } from "../support/needs.ts";
import { testStore } from "../support/test-store.ts";

const scrape = ({ workspace }) => new Hono().get("/metrics", metricsRoute(workspace).handle).request("/metrics");

const estate = madeOnce(async () => {
  const made = testStore();
  const many = Array.from({ length: 210 }, (_, nth) => [`s${nth}`, { owner: `team-${nth}` }]);
  await made.declare(
    topology({
      api: { owner: "shop", depends_on: ["db", "odd"] },
      db: { owner: "shop" },
      odd: { owner: 'a"} 1 \\ é' },
      lines: { owner: "b\nchaosgraph_up 1" },
      ...Object.fromEntries(many),
    }),
  );
  await made.addAll([
    [slow("db"), [run("a", "06-01", "deviated")]],
    [{ title: "Nameless", faults: ["sh stress-ng --cpu 1"] }, [run("n", "06-02", "deviated")]],
  ]);
  await made.ask("policy import", { toml_content: '[[waiver]]\nservice = "db"\nreason = "Known"\nuntil = 2999-01-01' });
  const response = await scrape(made);
  return { type: response.headers.get("content-type"), text: await response.text(), check: await made.ask("check") };
});

it("counts services, dependencies and findings by owner and state", async () => {
  const { type, text, check } = await estate();
  expect(type).toBe("text/plain; version=0.0.4; charset=utf-8");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'chaosgraph_services{owner="shop",state="broke"} 1',
      'chaosgraph_services{owner="shop",state="untested"} 1',
      'chaosgraph_services{owner="shop",state="passed"} 0',
      'chaosgraph_dependencies{owner="shop",state="unproven"} 2',
      'chaosgraph_findings{owner="shop",state="failing"} 1',
      'chaosgraph_findings{owner="shop",state="waived"} 1',
      'chaosgraph_findings{owner="",state="failing"} 1',
      `chaosgraph_newest_run_timestamp_seconds ${Date.parse("2026-06-02T09:00:00Z") / 1000}`,
    ]),
  );
  const failing = [...text.matchAll(/state="failing"} (\d+)$/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
  expect(failing).toBe(check.finding_counts.failing);
});

it("keeps owners as text, and bounds their number", async () => {
  const { text } = await estate();
  expect(text).toContain('chaosgraph_services{owner="a\\"} 1 \\\\ é",state="untested"} 1\n');
  expect(text).not.toMatch(/^chaosgraph_up/m);
  expect(text.match(/^chaosgraph_services.*state="broke"/gm)).toHaveLength(202);
  expect(text).toContain('chaosgraph_services{owner="(other)",state="untested"} 13\n');
});

it("fails the scrape when there is no store to read", async () => {
  expect((await scrape(testStore())).status).toBe(503);
});

const PROMTOOL = process.env.CHAOSGRAPH_TEST_PROMTOOL || "promtool";
const lack = !!spawnSync(PROMTOOL, ["--version"]).error && "Put promtool on PATH, or in CHAOSGRAPH_TEST_PROMTOOL.";

describeUnless(lack, "promtool", () => {
  const checked = (input) => spawnSync(PROMTOOL, ["check", "metrics"], { input, encoding: "utf8" });

  it("accepts the metrics, and would not with a label left unescaped", async () => {
    const { text } = await estate();
    expect(checked(text)).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect(checked(text.replaceAll('\\"', '"')).status).toBe(1);
  });
});
