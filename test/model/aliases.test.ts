import { expect, it } from "vitest";
import { Aliases } from "../../src/model/aliases.ts";

const aliases = new Aliases(
  [
    ["svc:reviews", ["reviews-v2"], "staging"],
    ["svc:db.shop", ["shop/db"], "shop"],
    ["svc:db.bank", ["bank/db"], "bank"],
    ["svc:cdn", []],
  ],
  [],
);

it.each([
  ["reviews", "prod", ["svc:reviews"]],
  ["reviews-v2", "prod", ["svc:reviews"]],
  ["reviews", "staging", []],
  ["db", undefined, ["svc:db.shop", "svc:db.bank"]],
  ["db", "bank", []],
  ["cdn", "prod", []],
  ["cart", "prod", []],
])("finds the namesakes of a run on %s in %s", (name, namespace, namesakes) => {
  expect(aliases.namesakesOf(aliases.service({ service: `svc:${name}`, namespace }))).toEqual(namesakes);
});
