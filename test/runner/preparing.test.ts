import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { neighbors } from "../../src/tools/catalog/neighbors.ts";
import { scratch } from "../support/scratch.ts";
import { action, drill, net, probe, shell, stage } from "./support.ts";

function setEnv(values: Record<string, string>) {
  for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const outputs = ({ journal }) => journal.method_results.map(({ output }) => output);
const later = (provider) => ({ method: [action("first", "touch ran"), action("second", provider)] });
const ends = { listen: "127.0.0.1:1", upstream: "127.0.0.1:2" };

it.each([
  [
    { load: { tool: "k6" }, controls: [{ name: "c" }] },
    /does not run load, controls\. Run it with `tumult run`.*ingest/,
  ],
  [{ nfr: [{ id: "p99" }] }, /does not run objectives/],
  [{ rto_target_s: 5 }, /does not run objectives/],
  [later({ type: "native", plugin: "tumult-ssh", function: "execute" }), /method\[1\].*tumult-ssh\. Run it with/],
  [later(net("add_latency", ends)), /no function add_latency. It has inject_latency/],
  [later(net("inject_latency", { ...ends, delay: 5 })), /method\[1\].*"delay"/],
  [later(net("corrupt_bytes", { ...ends, probability: 2 })), /probability/],
  [later(net("start_proxy", { ...ends, upstream: ends.listen })), /must differ/],
  [later(net("start_proxy", { listen: "nowhere" })), /listen: must be host:port; upstream: is missing/],
  [later({ type: "http", url: "x" }), /method\[1\]\.provider\.type/],
  [{ rollback: [] }, /"rollback"/],
  [{ method: [] }, /method: needs at least one step/],
  [{ guards: [{ name: "g", probe: action("p", "true") }] }, /guards\[0\]\.probe: must be a probe with a tolerance/],
  [{ rollbacks: [{ ...probe("p", "true"), tolerance: { type: "regex", pattern: "(" } }] }, /rollbacks\[0\].*pattern/],
  [{ configuration: { a: { type: "env", key: "CHAOSGRAPH_UNSET" } } }, /config\.a.*CHAOSGRAPH_UNSET is not set/],
  [{ secrets: { a: { b: { type: "file", path: "absent" } } } }, /secrets\.a\.b.*no such file/],
  [{ secrets: { a: { b: { type: "file", path: "../outside" } } } }, /outside the root/],
  [{ configuration: { a: { type: "inline", value: "1" } }, title: "${x} ${y}" }, /no value for \$\{x\}, \$\{y\}/],
])("refuses %j before the first step", async (changes, message) => {
  const { run, folder } = stage(drill({ method: [action("first", "touch ran")], ...changes }));
  await expect(run()).rejects.toThrow(new RegExp(`^drill\\.json: .*${message.source}`));
  expect(readdirSync(folder)).toEqual(["drill.json"]);
});

describe("variables", () => {
  it("fill every string, reach the environment, and shape the graph", async () => {
    setEnv({ DRILL_SYSTEM: "ledger" });
    const { run, ask } = stage(
      drill({
        title: "Drill ${round}",
        target: { system: "${config.system}" },
        configuration: {
          system: { type: "env", key: "DRILL_SYSTEM" },
          size: { type: "inline", value: 1 },
          mode: { type: "inline", value: "theirs" },
          "no-name": { type: "inline", value: "" },
        },
        method: [
          action(
            "poke",
            shell("echo ${config.size} $${TUMULT_CONFIG_SIZE} $TUMULT_CONFIG_MODE", {
              env: { TUMULT_CONFIG_MODE: "own" },
            }),
          ),
        ],
      }),
    );
    const answer = await run({ variables: { round: "two", "config.size": "9" } });
    expect(outputs(answer)).toEqual(["9 9 own"]);
    expect(answer.notice).toContain("config.no-name");
    expect((await ask(neighbors, { node_id: "exp:Drill two", rel: "targets" })).text).toContain("svc:ledger");
  });

  it("cannot carry a NUL byte into a command", async () => {
    await expect(stage(drill(later("echo ${x}"))).run({ variables: { x: "\0" } })).rejects.toThrow("NUL");
  });

  it("are left to the shell when the experiment has none", async () => {
    expect(outputs(await stage(drill({ method: [action("poke", "x=1; echo ${x}")] })).run())).toEqual(["1"]);
  });
});

describe("secrets", () => {
  const [FILED, FROM_ENV, GIVEN] = ["plum-tree-4471", "walnut.grove+9", "quince/orchard7"];
  const secretive = (rest = {}) =>
    drill({
      title: "Drill ${secrets.db.filed}",
      blast_radius: "${secrets.db.filed}",
      secrets: { db: { filed: { type: "file", path: "key" }, pin: { type: "file", path: "pin" } } },
      configuration: { login: { type: "env", key: "DRILL_PASSWORD" } },
      guards: [{ name: "g", probe: probe("p", "echo ${secrets.db.filed}", "${secrets.db.filed}") }],
      method: [
        action(
          "say ${api_token}",
          "echo ${secrets.db.filed} ${config.login} ${api_token}; echo $TUMULT_SECRET_DB_FILED >&2",
        ),
        action("encode", "printf %s $TUMULT_SECRET_DB_FILED | base64; echo x$TUMULT_SECRET_DB_PIN"),
        action("absent", { type: "process", path: "./${secrets.db.filed}" }),
        action("keep", "echo $TUMULT_SECRET_DB_FILED > received"),
      ],
      ...rest,
    });
  const files = { key: `${FILED}\n`, pin: "q7z" };
  const variables = { api_token: GIVEN };

  it("reach the steps, and no journal, store, answer, plan or progress message", async () => {
    setEnv({ DRILL_PASSWORD: FROM_ENV });
    const { run, folder } = stage(secretive(), files);
    const progress = [];
    const answer = await run({ variables }, { onProgress: ({ message }) => progress.push(message) });
    expect(answer).toMatchObject({ ingestion: "ingested", journal: { status: "failed" } });
    expect(readFileSync(join(folder, "received"), "utf8")).toBe(files.key);
    expect(outputs(answer).slice(0, 2)).toEqual(["[redacted] [redacted] [redacted]", "[redacted]\nx[redacted]"]);

    const kept = [answer.journal_path, join(folder, "graph.duckdb"), join(folder, "graph.duckdb.wal")].filter(
      existsSync,
    );
    const everything = JSON.stringify([answer, progress, await run({ variables, dry_run: true })]);
    for (const text of [everything, ...kept.map((path) => readFileSync(path, "latin1"))]) {
      for (const secret of [FILED, FROM_ENV, GIVEN]) expect(text.includes(secret), secret).toBe(false);
    }
    expect(readFileSync(kept[1], "latin1")).toContain("say [redacted]");
  });

  it.each([
    ["declared", { secrets: { db: { login: { type: "env", key: "DRILL_PASSWORD" } } } }],
    ["inherited", {}],
  ])("are found however they are quoted or encoded, when %s", async (_how, changes) => {
    const secret = `it's a/plum&tr"ée!`;
    const base64 = (text: string) => Buffer.from(text).toString("base64");
    const spellings = [
      secret,
      secret.replace("'", "'\\''"),
      secret.replace(/[' &"!]/g, "\\$&"),
      encodeURI(secret),
      encodeURIComponent(secret).toLowerCase(),
      new URLSearchParams({ q: secret }).toString().slice(2),
      JSON.stringify(secret).slice(1, -1).replace("/", "\\/").replace("é", "\\u00e9"),
      secret.replace("&", "&amp;").replace('"', "&quot;").replace("'", "&#39;"),
      ...["", "a:", "ab:", "abc:"].map((user) => base64(`${user}${secret}\n`)),
      base64(`${"u".repeat(50)}:${secret}`).replace(/.{76}/, "$&\n"),
    ];
    const harmless = `${base64("nothing to hide")} /some/folder`;
    setEnv({ DRILL_PASSWORD: secret, PWD: "/some/folder" });
    const { run } = stage(drill({ ...changes, method: [action("say", "cat said")] }), {
      said: [...spellings, harmless].join(" | "),
    });
    const [output] = outputs(await run({ no_ingest: true }));
    expect(output.split(" | ")).toEqual([...spellings.map(() => "[redacted]"), harmless]);
  });

  it("may be a long file", async () => {
    const key = Array.from({ length: 2000 }, (_, n) => `  "key-${n}": "a/b+${n * 7919}",`).join("\n");
    const secrets = { db: { key: { type: "file", path: "key" } } };
    const { run } = stage(drill({ secrets, method: [action("say", "cat key; echo; base64 < key")] }), { key });
    expect(outputs(await run({ no_ingest: true }))[0]).toMatch(/^(?:\[redacted\]\s*)+$/);
  });

  it("stay out of a refusal", async () => {
    setEnv({ DRILL_PASSWORD: FROM_ENV });
    const { run } = stage(secretive({ rollbacks: [action("r", net("${secrets.db.filed}", {}))] }), files);
    await expect(run({ variables })).rejects.toThrow("has no function [redacted]");
  });
});

describe("a script plugin", () => {
  const manifest = (script: string) =>
    `name: acme\nversion: 0.1.0\ndescription: Faults\nactions[1]{name,script,description}:\n  drop,${script},Drops\nprobes[0]:\n`;
  const plugin = (folder: string, says: string) => ({
    [`${folder}/plugin.toon`]: manifest("drop.sh"),
    [`${folder}/drop.sh`]: `echo ${says} "$TUMULT_PREFIX" "$TUMULT_KEYS" $#`,
  });
  const calling = (name: string, input = {}) =>
    drill({ method: [action("call", { type: "script", plugin: "acme", function: name, arguments: input })] });

  it("gets its arguments in the environment; the nearest plugin wins", async () => {
    setEnv({ HOME: scratch(), TUMULT_PLUGIN_PATH: scratch(plugin("any", "far")) });
    const experiment = calling("drop", { prefix: "a b", keys: [1, "x"] });
    const near = stage(experiment, { ...plugin("plugins/z", "near"), "plugins/a/plugin.toon": "broken[2]: 1" });
    expect(outputs(await near.run())).toEqual(['near a b [1,"x"] 0']);
    expect((await near.ask(neighbors, { node_id: "exp:Drill" })).text).toContain("fault:acme::drop");
    expect(outputs(await stage(experiment).run())).toEqual(['far a b [1,"x"] 0']);
  });

  it.each([
    [calling("lift"), {}, "no function lift. The plugin has drop"],
    [calling("drop", { "a-b": 1 }), {}, "no shell identifier"],
    [calling("drop", { a: 1, A: 2 }), {}, "both be TUMULT_A"],
    [calling("drop"), { "plugins/p/plugin.toon": manifest("../../drill.json") }, "outside the plugin's folder"],
  ])("is checked first: %#", async (experiment, files, message) => {
    await expect(stage(experiment, { ...plugin("plugins/p", ""), ...files }).run()).rejects.toThrow(message);
  });

  it("is not taken from beyond the root through a link", async () => {
    setEnv({ HOME: scratch(), TUMULT_PLUGIN_PATH: "" });
    const { run, folder } = stage(calling("drop"));
    symlinkSync(scratch(plugin("p", "")), join(folder, "plugins"));
    await expect(run()).rejects.toThrow(/no script plugin acme.*outside the root/);
  });
});

describe("the journal", () => {
  it("is never overwritten unasked, and never takes the experiment's place", async () => {
    const { run, folder, has } = stage(drill({ method: [action("poke", "touch ran")] }), { "old.toon": "old" });
    await expect(run({ journal_path: "old.toon" })).rejects.toThrow("exists");
    await expect(run({ journal_path: "drill.json", force: true })).rejects.toThrow("it is the experiment");
    await expect(run({ journal_path: "old.toon/below.toon" })).rejects.toThrow("Cannot write the journal");
    expect([readFileSync(join(folder, "old.toon"), "utf8"), has("ran")]).toEqual(["old", false]);
    await run({ journal_path: "old.toon", force: true });
    expect(readFileSync(join(folder, "old.toon"), "utf8")).toContain("status: completed");
  });

  it("is not there half-made during the run, to fail an ingest of its folder", async () => {
    const { run } = stage(drill({ method: [action("look", "ls -A journals")] }));
    expect((await run({ no_ingest: true })).journal.method_results).toEqual([
      expect.not.objectContaining({ output: expect.anything() }),
    ]);
  });

  it("is kept in the temporary folder when its place has gone", async () => {
    const { run } = stage(drill({ method: [action("spoil", "rm -r journals; touch journals")] }));
    setEnv({ TMPDIR: scratch() });
    const { message } = await run({ no_ingest: true }).catch((error) => error);
    expect(readFileSync(/It is in (.*); move/.exec(message)[1], "utf8")).toContain("status: completed");
  });

  it("is abridged for an agent when it is long, failures kept", async () => {
    const method = Array.from({ length: 30 }, (_, n) => action(`step-${n}`, `seq 2000; test ${n} -lt 29`));
    const { text, ...result } = await stage(drill({ method })).run();
    expect(Math.max(countTokens(text), countTokens(JSON.stringify(result)))).toBeLessThanOrEqual(2000);
    expect(text).toMatch(/FAILED step-29.*abridged/s);
    expect(readFileSync(result.journal_path, "utf8").match(/\\n2000"/g)).toHaveLength(30);
  });
});

it("does not repeat a database's password when it says how to ingest a journal later", async () => {
  const store_path = "postgres://app:hunter2@/chaos?host=/nowhere";
  const { ingestion, text } = await stage(drill()).run({ store_path });
  expect(ingestion).toMatch(/^failed/);
  expect(text).toContain("--store ADDRESS");
  expect(text).not.toContain("hunter2");
});
