import { expect, it } from "vitest";
import { database, rowsOf } from "../sample.ts";

it("holds the snapshot in an engine that cannot be written", async () => {
  await expect(database.ask({ code: "CREATE (:service)", types: [], mostRows: 1, mostBytes: 1 })).rejects.toThrow(
    /read-only/i,
  );
  expect(await rowsOf("MATCH (s:service) RETURN count(s)")).toEqual([[4]]);
});
