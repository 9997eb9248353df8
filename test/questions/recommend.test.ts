import { describe, expect, it } from "vitest";
import { emptyStore, run, slow, topology } from "./support.ts";

describe("recommendations", () => {
  it("spread over services, prefer the tools in use, and need no compliance data", async () => {
    const { add, ask, declare } = emptyStore();
    await declare(topology({ web: ["api"], api: ["orders-postgres"], "orders-postgres": [] }));
    await add({ title: "Kill", faults: ["tumult-pumba::kill-container orders-postgres"] }, [run("a", "06-01")]);
    await add({ title: "Lock", faults: ["tumult-db-postgres::inject-latency orders-postgres"] }, [run("b", "06-01")]);
    const { recommendations } = await ask("topology recommend", { limit: 99 });
    const lines = recommendations.map(({ service_id, plugin, action }) => `${service_id} ${plugin}::${action}`);
    expect(lines.slice(0, 5)).toEqual([
      "svc:api tumult-pumba::kill-container",
      "svc:orders-postgres tumult-pumba::kill-container",
      "svc:web tumult-pumba::kill-container",
      "svc:orders-postgres tumult-pumba::netem-loss",
      "svc:api tumult-pumba::netem-delay",
    ]);
    expect(recommendations.slice(0, 3).map(({ watching }) => watching)).toEqual(["svc:web", "svc:api", undefined]);
    expect(lines.filter((line) => line.includes("tumult-db-"))).toEqual([
      "svc:orders-postgres tumult-db-postgres::exhaust-connections",
      "svc:orders-postgres tumult-db-postgres::lock-table",
    ]);
    expect(recommendations[0]).toMatchObject({ article_id: null, strength: null });
    const scores = recommendations.map(({ score }) => score);
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));
    expect((await ask("topology recommend", { framework: "soc2", service: "web" })).recommendations[0]).toMatchObject({
      service_id: "svc:web",
      article_id: "compliance:SOC2/CC7.5",
      strength: "direct",
    });
  });

  it("put a break on a leaf before a stale hub, and name an experiment once", async () => {
    const { add, ask, declare } = emptyStore();
    await declare(topology({ a: ["db"], b: ["db"], db: [] }));
    await add(slow("db"), [run("old", "01-01")]);
    await add({ title: "Both", faults: ["sh docker pause a", "sh docker pause b"] }, [run("new", "06-01", "deviated")]);
    const { recommendations } = await ask("topology recommend", { limit: 99 });
    expect(recommendations.slice(0, 2)).toMatchObject([
      { service_id: "svc:a", experiment: "exp:Both", plugin: "tumult", action: "step-1" },
      { service_id: "svc:db", experiment: "exp:Slow db" },
    ]);
    expect(recommendations.filter(({ experiment }) => experiment)).toHaveLength(2);
  });
});
