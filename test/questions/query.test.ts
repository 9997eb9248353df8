import { expect, it } from "vitest";
import { emptyStore, ids, run, slow } from "./support.ts";

it("finds runs by the start of their id, unless the filter is part of a status", async () => {
  const { add, ask } = emptyStore();
  await add(slow("db"), [run("7f-1", "06-01"), run("7f-2", "06-02", "deviated"), run("de-7f", "06-03")]);
  const found = async (filter: string, more = {}) =>
    ids((await ask("query", { kind: "journal", filter, ...more })).nodes);
  expect(await found("7f")).toEqual(["run:7f-2", "run:7f-1"]);
  expect(await found("7f", { offset: 1 })).toEqual(["run:7f-1"]);
  expect(await found("7f", { kind: "deviation" })).toEqual(["dev:7f-2"]);
  expect(await found("de")).toEqual(["run:7f-2"]);
  expect(await found("run:de")).toEqual(["run:de-7f"]);
  expect(await found("f-1")).toEqual([]);
});
