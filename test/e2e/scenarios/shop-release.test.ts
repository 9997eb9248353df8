import { join } from "node:path";
import { expect, it } from "vitest";
import { describeCases } from "../../support/corpus.ts";
import { SHOP, storeOfShop } from "../../support/shop.ts";

const EXPERIMENTS = ["04-http-payments-slow", "05-prom-payments-slow", "11-k6probe-payments-slow"];
const POLICY =
  '[[rule]]\nservices = "checkout"\ndependencies = ["latency"]\n[[accept]]\nservice = "checkout"\ndependency = "redis"\nreason = "The basket"';

describeCases("three releases of the shop's checkout", () => {
  it("stops 1.4.0, lets 1.5.0 out after its reruns, and stops 1.6.0 before and after its own", async () => {
    const { ask } = await storeOfShop();
    await ask("policy import", { toml_content: POLICY });
    const ingest = (names, version) =>
      ask("ingest", {
        paths: names.map((name) => join(SHOP, "journals", `${name}.json`)),
        build: [`checkout=${version}`],
      });
    const about = (version) => ({ build: [`checkout=${version}`], max_age_days: 36_500 });
    const reruns = async (version) =>
      (await ask("topology recommend", { ...about(version), limit: 50 })).recommendations.flatMap(
        ({ finding, experiment }) => (finding?.fails ? experiment : []),
      );

    await ingest(EXPERIMENTS, "1.4.0");
    expect((await ask("check", about("1.4.0"))).passed).toBe(false);
    // The load test of 11 names no service, so it is no part of checkout's gate.
    const all = ["exp:Checkout p95 holds when payments is slow", "exp:Orders go through when payments is slow"];
    expect((await reruns("1.5.0")).sort()).toEqual(all);

    await ingest([...EXPERIMENTS, ...EXPERIMENTS.map((name) => `${name}-v1.5.0`)], "1.5.0");
    expect(await ask("check", about("1.5.0"))).toMatchObject({ passed: true, findings: [] });
    expect(await ask("check", about("1.6.0"))).toMatchObject({ passed: false, findings: [{ kind: "dependency" }] });
    expect((await reruns("1.6.0")).sort()).toEqual(all);

    await ingest(["04-http-payments-slow-v1.6.0"], "1.6.0");
    expect((await ask("check", about("1.6.0"))).findings[0].problem).toContain(
      "broke on checkout 1.6.0; last passed on 1.5.0",
    );
  });
});
