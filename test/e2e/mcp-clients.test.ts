import { existsSync } from "node:fs";
import { join } from "node:path";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { describe, expect, it } from "vitest";
import { chaosgraphJson, SAMPLE } from "../support/command.ts";
import { DRILL, drillFiles, drillJournal } from "../support/drill.ts";
import { connect, EVERY_CLIENT } from "../support/mcp.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

describe.each(EVERY_CLIENT)("a client of SDK $sdk over $transport", (connection) => {
  it("ingests and asks, and every result fits its schema", async () => {
    const { tools, call } = await connect(scratch(drillFiles), { ...connection, flags: ["--allow-write"] });
    const calls = [
      ["tumult_chaosgraph_ingest", { path: "journals" }, { ingested: 2 }],
      ["tumult_chaosgraph_query", { kind: "service" }, { count: 1, nodes: [{ id: "svc:app" }] }],
      ["tumult_chaosgraph_neighbors", { node_id: DRILL }, { node_id: DRILL }],
      ["tumult_chaosgraph_explain", { node_id: DRILL }, { status: "deviated", verdict: "broke" }],
      ["tumult_read_journal", { journal_path: "journals/1.journal.json" }, { summary: { experiment_id: "drill-1" } }],
    ] as const;
    for (const [name, args, expected] of calls) {
      const { result, text } = await call(name, args);
      expect(result, text).toMatchObject(expected);
      const { outputSchema } = tools.find((tool) => tool.name === name);
      expect(new AjvJsonSchemaValidator().getValidator(outputSchema)(result)).toMatchObject({ valid: true });
    }

    expect(await call("tumult_chaosgraph_neighbors", { node_id: "svc:ap" })).toEqual({
      isError: true,
      text: expect.stringMatching(/^Error: .*svc:app/),
    });
    expect(await call("tumult_chaosgraph_query")).toEqual({ isError: true, text: "Error: kind is required." });
  });

  it("hears of progress, and can cancel a call", async () => {
    const folder = scratch();
    const { call } = await connect(folder, { ...connection, ...SAMPLE, flags: ["--allow-run"] });
    const cancel = new AbortController();
    const heard: number[] = [];
    const onprogress = ({ progress }) => {
      heard.push(progress);
      if (progress === 2) cancel.abort();
    };
    await expect(call("hold", {}, { signal: cancel.signal, onprogress })).rejects.toThrow();
    expect(heard).toEqual([1, 2]);
    await expect.poll(() => existsSync(join(folder, "cleaned-up")), { timeout: 20_000 }).toBe(true);
    expect(await call("echo", { node_id: "still here" })).toMatchObject({ text: "text still here" });
  });
});

it("shows a new run on the next call of two servers, and answers as the command does", async () => {
  const folder = scratch(drillFiles);
  await chaosgraphJson(folder, ["ingest", "journals"]);
  const servers = await Promise.all([connect(folder), connect(folder, { transport: "http" })]);
  const runs = () =>
    Promise.all(servers.map(async ({ call }) => (await call("tumult_chaosgraph_query", { kind: "journal" })).result));
  expect(await runs()).toMatchObject([{ count: 2 }, { count: 2 }]);

  writeFiles(folder, { "journals/3.journal.json": drillJournal(3) });
  expect(await chaosgraphJson(folder, ["ingest", "journals"])).toMatchObject({ ingested: 1, duplicate: 2 });
  const after = await runs();
  const printed = await chaosgraphJson(folder, ["query", "journal"]);
  expect(printed.nodes[0].id).toBe("run:drill-3");
  expect(after).toEqual([printed, printed]);
});
