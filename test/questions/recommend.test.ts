import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { manifests } from "../draft/support.ts";
import { WRITERS } from "../support/pair-runs.ts";
import { writeFiles } from "../support/scratch.ts";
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
      "svc:web tumult-pumba::kill-container",
      "svc:orders-postgres tumult-pumba::kill-container",
      "svc:api tumult-pumba::netem-delay",
      "svc:web tumult-pumba::netem-delay",
    ]);
    expect(recommendations.slice(0, 3).map(({ watching }) => watching)).toEqual(["svc:web", undefined, "svc:api"]);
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

  it("put a break on a leaf before a fragile hub that would score higher", async () => {
    const { add, ask, declare, folder } = emptyStore();
    const pod = {
      metadata: { labels: { app: "db" } },
      spec: { containers: [{ name: "db", ports: [{ containerPort: 80 }] }] },
    };
    const spec = { replicas: 1, selector: { matchLabels: { app: "db" } }, template: pod };
    writeFiles(folder, {
      "map/db.yaml": stringify({ apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "db" }, spec }),
    });
    await ask("topology import", { path: join(folder, "map"), source: "cluster" });
    const callers = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`caller-${index}`, ["db"]]));
    await declare(topology({ ...callers, db: ["disk"], disk: [], leaf: [] }));
    for (const name of ["disk", "leaf"])
      await add({ title: `Kill ${name}`, faults: [`tumult-pumba::kill-container ${name}`] }, [
        run(name, "06-01", "deviated"),
      ]);
    const { recommendations } = await ask("topology recommend");
    expect(recommendations.map(({ service_id, score }) => [service_id, score])).toEqual([
      ["svc:disk", 2],
      ["svc:leaf", 1],
      ["svc:db", 1],
    ]);
  });

  it("name only the actions of a Litmus team's own tool, each with arguments that draft takes", async () => {
    const { ingest, answer, ask, declare } = emptyStore();
    await declare(topology({ web: ["api"], api: ["db"], db: [] }));
    await ingest(WRITERS.litmus({ id: "a", hit: ["db"], watch: "api", ms: 100, result: "held" }));
    const { result, text } = await answer("topology recommend", { limit: 99 });
    expect(result.recommendations).toHaveLength(14);
    for (const { plugin, action, draft } of result.recommendations) {
      expect(plugin).toBe("litmus");
      expect((await ask("draft", draft)).content).toContain(`- name: ${action}\n`);
    }
    expect(text).toContain("draft api --category outage --watching web --tool litmus");
  });

  it("keep to a service's platform, and to the cloud only where it was used", async () => {
    const { addAll, ask, declare } = emptyStore();
    await declare(topology({ pod: { namespace: "shop", selector: "app=pod" }, other: [] }));
    await addAll([
      [{ title: "Box", faults: ["tumult-pumba::netem-loss box"] }, [run("a", "06-01")]],
      [{ title: "Machine", faults: ["tumult-cloud::aws_ec2_terminate_instance machine"] }, [run("b", "06-01")]],
    ]);
    const pluginsFor = async (service) =>
      new Set((await ask("topology recommend", { service, limit: 99 })).recommendations.map(({ plugin }) => plugin));
    expect(await pluginsFor("pod")).toEqual(new Set(["tumult-kubernetes"]));
    expect(await pluginsFor("other")).not.toContain("tumult-cloud");
  });

  it("name a rerun for each environment that needs one, and date a break by its first failure", async () => {
    const { add, ask, ingest } = emptyStore();
    await add(slow("db"), [
      run("held", "06-01", "completed", "production"),
      run("first", "06-08", "deviated", "production"),
      run("last", "06-22", "deviated", "production"),
      run("staged", "06-15", "deviated", "staging"),
      run("old", "01-01", "completed", "dev"),
    ]);
    const listed = (await ask("topology recommend")).recommendations;
    expect(listed).toMatchObject([
      {
        environment: "production",
        finding: { kind: "broke", service: "svc:db", fails: true },
        reasons: ["broken since 2026-06-08 in production (last in run:last); a pass will show that it is fixed"],
      },
      { environment: "staging", finding: { kind: "broke" } },
      { environment: "dev", finding: { kind: "stale" } },
    ]);

    const broken = (environment, ms) =>
      WRITERS.record({
        id: environment,
        title: "Slow mail",
        hit: ["mail"],
        watch: "web",
        ms,
        result: "failed",
        environment,
      });
    await ingest({ ...broken("staging", 2000), ...broken("production", 300) });
    const { recommendations } = await ask("topology recommend", { service: "mail" });
    const reruns = recommendations.filter(({ experiment }) => experiment);
    expect(reruns.map(({ environment, size }) => `${environment} ${size.latency_ms}`).sort()).toEqual([
      "production 300",
      "staging 2000",
    ]);
  });

  it("first ask for a check URL where only a health page was asked", async () => {
    const { ask, declare, ingest } = emptyStore();
    await declare(topology({ api: { depends_on: ["db"], health: "http://api/" }, db: [] }));
    await ingest(WRITERS.chaostoolkit({ id: "Slow db", hit: ["db"], watch: "api", ms: 100, result: "held" }));
    const policy_toml = '[[rule]]\nservices = "api"\ndependencies = ["latency"]';
    const [first] = (await ask("topology recommend", { policy_toml })).recommendations;
    expect(first).toMatchObject({ experiment: "exp:Slow db", watching: "svc:api", finding: { kind: "dependency" } });
    expect(first.reasons[0]).toBe("first give api a `check` URL and ask that, or measure the run");
  });

  it("name a Chaos Toolkit team's own tool for a container", async () => {
    const { ask, ingest, folder } = emptyStore();
    writeFiles(folder, {
      "map/compose.yaml": stringify({
        services: { web: { image: "web", depends_on: ["cache"] }, cache: { image: "c" } },
      }),
    });
    await ask("topology import", { path: join(folder, "map") });
    await ingest(WRITERS.chaostoolkit({ id: "a", hit: ["db"], watch: "api", ms: 100, result: "held" }));
    const [first] = (await ask("topology recommend", { service: "cache" })).recommendations;
    expect(first).toMatchObject({ plugin: "docker", draft: { tool: "chaostoolkit" } });
    expect((await ask("draft", first.draft)).content).toContain("pause");
  });

  it.each([
    ["a cluster", manifests("db"), "chaos-mesh", "chaos-mesh", "no run shows which tool you use"],
    [
      "a cluster with Litmus",
      [...manifests("db"), ...manifests("chaos-operator-ce")],
      "litmus",
      "litmus",
      "litmus is installed",
    ],
    ["a Compose project", undefined, "tumult", "tumult-pumba", "no run shows which tool you use"],
  ])("suit %s that has no runs, as its drafts do", async (_, items, tool, plugin, reason) => {
    const { ask, folder } = emptyStore();
    const compose = { services: { web: { image: "web", depends_on: ["db"] }, db: { image: "db" } } };
    writeFiles(folder, { "map/compose.yaml": stringify(items ? { apiVersion: "v1", kind: "List", items } : compose) });
    await ask("topology import", { path: join(folder, "map") });
    const [first] = (await ask("topology recommend", { service: "db" })).recommendations;
    expect(first).toMatchObject({ plugin, draft: { tool } });
    expect(first.reasons.at(-1)).toContain(reason);
    const drafted = await ask("draft", { service: "db", category: first.category });
    expect(drafted).toMatchObject({ tool, content: expect.stringContaining(first.action) });
  });

  it("put a much-used service's unproven dependency before a further category", async () => {
    const { addAll, ask, declare } = emptyStore();
    await declare(topology({ a: ["hub"], b: ["hub"], hub: ["db"], db: [] }));
    await addAll(["a", "b", "hub", "db"].map((name) => [slow(name), [run(name, "06-01")]]));
    const { recommendations } = await ask("topology recommend");
    expect(recommendations.map(({ service_id, watching }) => [service_id, watching])).toEqual([
      ["svc:db", "svc:hub"],
      ["svc:hub", "svc:a"],
      ["svc:a", undefined],
    ]);
  });
});
