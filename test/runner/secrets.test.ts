import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { action, drill, net, outputs, probe, setEnv, stage } from "./support.ts";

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

  it.each(["utf8", "utf16le"] as const)("may be a file in %s with a byte order mark", async (encoding) => {
    const secrets = { db: { key: { type: "file", path: "key" } } };
    const method = [action("count", 'printf %s "$TUMULT_SECRET_DB_KEY" | wc -c')];
    const { run } = stage(drill({ secrets, method }), { key: Buffer.from("\ufeffopen-sesame\r\n", encoding) });
    expect(outputs(await run({ no_ingest: true })).map(Number)).toEqual(["open-sesame".length]);
  });

  it("stay out of a refusal", async () => {
    setEnv({ DRILL_PASSWORD: FROM_ENV });
    const { run } = stage(secretive({ rollbacks: [action("r", net("${secrets.db.filed}", {}))] }), files);
    await expect(run({ variables })).rejects.toThrow("has no function [redacted]");
  });
});
