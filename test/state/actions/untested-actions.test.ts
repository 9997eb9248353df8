import { join } from "node:path";
import { encode } from "@toon-format/toon";
import { describe, expect, it, vi } from "vitest";
import { emptyStore, ids, run, slow } from "../../questions/support.ts";
import { sql } from "../../support/duckdb.ts";
import { writeFiles } from "../../support/scratch.ts";
import { tumultStore } from "../../support/tumult-store.ts";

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
