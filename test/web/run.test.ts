import { expect, it } from "vitest";
import {
  action,
  at,
  experiment,
  hypothesis,
  journal,
  json,
  native,
  result,
  shell,
  toon,
} from "../readers/documents.ts";
import { madeOnce } from "../support/lifetime.ts";
import { testStore } from "../support/test-store.ts";
import { describeInBrowser, eventually, linkTo, openPage, serve, texts } from "./browser.ts";

const TRACEBACK = `Traceback (most recent call last):\n${'\tFile "probe.py", line 7, in call\n'.repeat(200)}KeyError: 'ledger'`;

/** One pass, and then three breaks with an added argument and a long command that differs only at its end. */
const served = madeOnce(async () => {
  const made = testStore();
  const plan = (container: string, more: object) =>
    toon(
      experiment({
        method: [
          action("slow", native("tumult-net", "inject_latency", { upstream: "db:5432", ...more })),
          action("pause", shell(`${"sleep 1; ".repeat(30)}docker pause ${container}`)),
        ],
      }),
    );
  const run = (number: number, met: boolean) =>
    json(
      journal({
        experiment_id: `cart-${number}`,
        status: met ? "completed" : "deviated",
        started_at_ns: at(-60_000 * (5 - number)),
        method_results: [result("slow"), result("pause")],
        steady_state_after: hypothesis(met, met ? "ok" : TRACEBACK),
      }),
    );
  await made.ingest({
    "before/experiment.toon": plan("cache-one", {}),
    "before/1.json": run(1, true),
    "after/experiment.toon": plan("cache-two", { jitter_ms: 50 }),
    ...Object.fromEntries([2, 3, 4].map((number) => [`after/${number}.json`, run(number, false)])),
  });
  return (await serve(made)).url;
});

const openLatest = async () => openPage(`${await served()}#/run?id=run:cart-4`);

describeInBrowser("a run's page", () => {
  it("leads to the first break, which has no such link itself", async () => {
    const page = await openLatest();
    await linkTo(page, "First break").click();
    await texts(page.locator("dt:text-is('Run') + dd")).toEqual(["run:cart-2"]);
    expect(await linkTo(page, "First break").count()).toBe(0);
    expect(await linkTo(page, "← Previous run").getAttribute("href")).toBe("#/run?id=run:cart-1");
  });

  it("shows an argument that was added since the last pass, and where two long commands differ", async () => {
    const page = await openLatest();
    await texts(page.locator("section:has(h2:text('Since the last pass')) li")).toEqual(
      expect.arrayContaining([
        "argument slow.jitter_ms: none → 50",
        expect.stringMatching(/^argument pause\.command: ….*cache-one → ….*cache-two$/),
      ]),
    );
  });

  it("keeps the error at the end of a long traceback, and its lines", async () => {
    const page = await openLatest();
    await eventually(() => page.locator(".failures [data-label=Saw]").innerText()).toMatch(
      /^Traceback \(most recent call last\):\n.* … .*\n {2}File "probe.py", line 7, in call\nKeyError: 'ledger'$/s,
    );
  });
});
