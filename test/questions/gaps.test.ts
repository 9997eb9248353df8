import { join } from "node:path";
import { encode } from "@toon-format/toon";
import { describe, expect, it, vi } from "vitest";
import { findPlugins } from "../../src/ingest/plugins.ts";
import { TUMULT_PLUGINS } from "../../src/model/plugins.ts";
import { CORPUS, describeCorpus } from "../support/corpus.ts";
import { sql } from "../support/duckdb.ts";
import { writeFiles } from "../support/scratch.ts";
import { tumultStore } from "../support/tumult-store.ts";
import { emptyStore, ids, run, slow, topology } from "./support.ts";

const manifest = (name: string, ...actions: string[]) =>
  encode({ name, version: "1", actions: actions.map((action) => ({ name: action, script: `actions/${action}.sh` })) });

describe("untested actions", () => {
  it("stay open until a conclusive run applies them, in every tool at once", async () => {
    const { add, ask } = emptyStore();
    const gap = "gap:tumult-net::inject_latency";
    const listings = async () => [
      ids((await ask("coverage-gaps")).gaps),
      ids((await ask("query", { kind: "coverage_gap" })).nodes),
      (await ask("neighbors", { node_id: "tumult-net" })).edges.map(({ src }) => src),
    ];
    await add(slow("db"), [run("a", "06-01", "aborted"), run("b", "06-02", "unchecked")]);
    const [before, ...same] = await listings();
    expect(same).toEqual([before, before]);
    expect(before).toContain(gap);
    expect(before).not.toContain("gap:tumult-net::stop_proxy");
    expect((await ask("path", { from: gap, to: "domain:tumult-net" })).edges).toMatchObject([{ rel: "gap_in" }]);

    await add(slow("db"), [run("c", "06-03", "deviated")]);
    await add({ title: "Cut api", faults: ["tumult-net::terminate_connections api"] }, [run("d", "06-03", "aborted")]);
    expect(await listings()).toEqual(Array(3).fill(before.filter((id) => id !== gap)));
    expect(ids((await ask("coverage-gaps", { as_of: "2026-06-02" })).gaps)).toContain(gap);
    expect(ids((await ask("coverage-gaps", { service: "api" })).gaps)).toContain(gap);
  });

  it("replace those that Tumult stored at its last refresh", async () => {
    const { ask, store } = emptyStore();
    await sql(
      await tumultStore(store, "v3"),
      `INSERT INTO graph_nodes VALUES ('gap:old::x', 'coverage_gap', 'old::x', '{}'), ('domain:old', 'fault_domain', 'old', '{}');
       INSERT INTO graph_edges VALUES ('gap:old::x', 'gap_in', 'domain:old', '__coverage_gaps__', 0, '{}')`,
    );
    expect(ids((await ask("query", { kind: "fault_domain" })).nodes)).toEqual(["domain:tumult-net"]);
    expect((await ask("query", { kind: "coverage_gap", filter: "old" })).count).toBe(0);
  });

  it("come from the plugins in use, those installed, and the one that domain names", async () => {
    const { add, ask, folder } = emptyStore();
    await add({ title: "Pause", faults: ["sh docker pause db"] }, [run("a", "06-01")]);
    expect(await ask("coverage-gaps")).toMatchObject({ count: 0, notice: expect.stringContaining("No run uses") });
    expect((await ask("coverage-gaps", { domain: "MYSQL" })).gaps[0]).toEqual({
      id: "gap:tumult-db-mysql::kill-connections",
      plugin: "tumult-db-mysql",
      action: "kill-connections",
      domain: "domain:tumult-db-mysql",
    });
    await expect(ask("coverage-gaps", { domain: "tumult-kafak" })).rejects.toThrow('Did you mean "tumult-kafka"');

    const gaps = async () => ids((await ask("query", { kind: "coverage_gap" })).nodes);
    vi.stubEnv("TUMULT_PLUGIN_PATH", join(folder, "more"));
    writeFiles(folder, {
      ".tumult/plugins/one/plugin.toon": manifest("acme", "drop-keys", "clear-faults"),
      "more/shadowed/plugin.toon": manifest("acme", "never-seen"),
      "more/broken/plugin.toon": "version: 1",
      "more/README": "not a plugin",
    });
    expect(await gaps()).toEqual(["gap:acme::drop-keys"]);
    expect((await ask("coverage-gaps")).notice).toContain("broken/plugin.toon: name is missing");
    writeFiles(folder, { ".tumult/plugins/one/plugin.toon": manifest("acme", "drop-keys", "evict") });
    expect(await gaps()).toEqual(["gap:acme::drop-keys", "gap:acme::evict"]);
  });
});

describe("recommendations", () => {
  it("spread over services, prefer the tools in use, and need no compliance data", async () => {
    const { add, ask, declare } = emptyStore();
    await declare(topology({ web: ["api"], api: ["orders-postgres"], "orders-postgres": [] }));
    await add({ title: "Kill", faults: ["tumult-pumba::kill-container orders-postgres"] }, [run("a", "06-01")]);
    await add({ title: "Lock", faults: ["tumult-db-postgres::inject-latency orders-postgres"] }, [run("b", "06-01")]);
    const { recommendations } = await ask("topology recommend", { limit: 99 });
    const lines = recommendations.map(({ service_id, plugin, action }) => `${service_id} ${plugin}::${action}`);
    expect(lines.slice(0, 4)).toEqual([
      "svc:api tumult-pumba::kill-container",
      "svc:web tumult-pumba::kill-container",
      "svc:orders-postgres tumult-pumba::netem-loss",
      "svc:api tumult-pumba::netem-delay",
    ]);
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

describeCorpus("Tumult's own manifests", () => {
  it("hold no action that the catalog lacks, but for those it has dropped", () => {
    const { folder } = emptyStore();
    vi.stubEnv("TUMULT_PLUGIN_PATH", join(CORPUS, "tumult/plugins"));
    const { plugins, problems } = findPlugins(folder);
    expect([plugins.length, problems]).toEqual([10, []]);
    const unlisted = plugins.flatMap(({ name, actions }) =>
      actions.filter((action) => !TUMULT_PLUGINS.find((plugin) => plugin.name === name)?.actions.includes(action)),
    );
    expect(unlisted.filter((action) => !action.startsWith("jmeter-"))).toEqual([]);
  });
});
