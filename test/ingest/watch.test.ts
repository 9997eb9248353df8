import { appendFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { watchPaths } from "../../src/ingest/watch.ts";
import { toolkitJournal } from "../readers/documents.ts";
import { bytesOf, litmusResult, newStore, record, storedRuns, yaml } from "../readers/samples.ts";
import { chaosgraph, chaosgraphJson, start } from "../support/command.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

const PATIENT = { timeout: 30_000, interval: 50 };

function watching(patienceMs) {
  const [store, folder, controller] = [newStore(), scratch(), new AbortController()];
  const refused: string[] = [];
  const done = watchPaths(store, [folder], {
    signal: controller.signal,
    patienceMs,
    onReport: (report) => refused.push(...report.refused.map(({ path }) => path)),
    onWriteError: (error) => expect.fail(error.message),
  });
  onTestFinished(() => {
    controller.abort();
    return done;
  });
  const holds = (count) => expect.poll(async () => (await storedRuns(store)).length, PATIENT).toBe(count);
  return { store, folder, refused, holds };
}

it("takes a half-written file once whole, an overwritten one, and one renamed into a new folder", async () => {
  const { folder, refused, holds } = watching(60_000);
  symlinkSync(folder, join(folder, "loop"));
  const first = bytesOf(toolkitJournal());
  writeFiles(folder, { "journal.json": first.subarray(0, 200) });
  await sleep(500);
  appendFileSync(join(folder, "journal.json"), first.subarray(200));
  await holds(1);
  writeFiles(folder, { "journal.json": bytesOf(toolkitJournal({ node: "another-host" })) });
  await holds(2);
  writeFiles(folder, { "new/.part": bytesOf(record()) });
  renameSync(join(folder, "new/.part"), join(folder, "new/day.json"));
  await holds(3);
  expect(refused).toEqual([]);
});

it("makes no run of half a YAML file", async () => {
  const { store, folder, holds } = watching(3_000);
  const whole = yaml(litmusResult({ passed: 5 }));
  const cut = whole.indexOf("  history:");
  writeFiles(folder, { "result.yaml": whole.slice(0, cut) });
  await sleep(600);
  appendFileSync(join(folder, "result.yaml"), whole.slice(cut));
  await holds(1);
  expect((await storedRuns(store)).map(({ rerun }) => rerun?.number)).toEqual([5]);
});

it("reports a file that stays broken once", async () => {
  const { folder, refused, holds } = watching(300);
  writeFiles(folder, { "cut.json": bytesOf(record()).subarray(0, 60), "notes.txt": "hello" });
  await expect.poll(() => refused, PATIENT).toHaveLength(1);
  writeFiles(folder, { "day.json": bytesOf(record()) });
  await holds(1);
  expect(refused).toEqual([join(folder, "cut.json")]);
});

it.each(["SIGINT", "SIGTERM"] as const)("leaves the store free while idle, and ends on %s", async (signal) => {
  const folder = scratch({ "runs/a.json": bytesOf(record({ id: "a" })), "b.json": bytesOf(record({ id: "b" })) });
  const { child, exited, printed } = start(folder, ["ingest", "--watch", "runs", "--service", "ledger"]);
  await printed("stdout", /1 ingested/);
  expect(await chaosgraphJson(folder, ["ingest", "b.json"])).toMatchObject({ ingested: 1 });
  child.kill(signal);
  expect((await exited).code).toBe(0);
  expect(await chaosgraphJson(folder, ["query", "service"])).toMatchObject({ count: 2 });
});

it.each([[["-"]], [["absent"]], [[".", "--server", "unused"]]])("refuses to watch %j", async (args) => {
  const { code, stderr } = await chaosgraph(scratch(), ["ingest", "--watch", ...args]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("--watch") });
});
