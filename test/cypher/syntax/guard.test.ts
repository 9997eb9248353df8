import { expect, it } from "vitest";
import { planOf, rowsOf } from "../sample.ts";

it("admits the same words as text, names and properties", async () => {
  const query = `MATCH (\`create\` {id: 'a'}) /* DELETE; */ WITH \`create\` AS n, {merge: 'DROP; LOAD CSV'} AS start
    RETURN n.set, start.merge AS remove; // CALL db.labels()`;
  expect(await rowsOf(query)).toEqual([[null, "DROP; LOAD CSV"]]);
  expect(planOf(query).columns).toEqual(["n.set", "remove"]);
});
