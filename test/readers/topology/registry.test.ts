import { expect, it } from "vitest";
import { BASE, imported } from "./imported.ts";

it.each([
  ["a.toml", '[[service]]\nname = "café"'],
  ["a.toml", '[[service]]\nname = "db"\naliases = ["café"]'],
  ["a.toml", '[[experiment]]\ntitle = "café"'],
  ["a.yaml", "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: db}\nspec: {owner: café}"],
])("warns of an undecodable byte in a name, with the file and the cure (%#)", (path, text) => {
  expect(imported({ [path]: Buffer.from(text, "latin1") }).warnings).toEqual([
    expect.stringMatching(/^a\.\w+: .*"caf\ufffd" holds a byte.*Save the file as UTF-8/),
  ]);
});

it("says nothing of an undecodable byte in a comment", () => {
  expect(imported({ "a.toml": Buffer.from('# café\n[[service]]\nname = "db"', "latin1") }).warnings).toEqual([]);
});

it.each([true, false])("refuses UTF-16 without a mark (named: %s)", (named) => {
  expect(() => imported({ "compose.yaml": Buffer.from(BASE, "utf16le") }, named)).toThrow(/^compose.yaml: .*UTF-16/);
});

it("names the sources when a file is of none", () => {
  expect(() => imported({ "a.yaml": "jobs: {}" })).toThrow(
    "a.yaml: neither a Docker Compose file nor a Backstage catalog",
  );
});

it("refuses a service that is declared twice, naming both places", () => {
  const text = '[[service]]\nname = "db"';
  expect(() => imported({ "a.toml": text, "b.toml": text })).toThrow(/^b.toml: line 1: .*\(a.toml: line 1\)/);
});

it.each([
  ["\n", /^-: it is empty/],
  ['// links\n[{"parent": "a", "child": "b", "callCount": 1}]', /a comment comes before the JSON/],
])("names the cause when standard input is %j", (text, cause) => {
  expect(() => imported({ "-": text })).toThrow(cause);
});

it("passes over notes and other JSON in a folder", () => {
  const files = { "compose.yaml": BASE, "notes.txt": "[[service]]\nname = ", "spy.json": '{"callCount": 1}' };
  expect(imported(files, false)).toEqual(imported({ "compose.yaml": BASE }));
});

it.each(["[]\n", '{"data":[],"total":0}', '{"data":null,"errors":[]}', '{"status":"error","error":"bad"}'])(
  "says that the query behind %s gave nothing",
  (answer) => expect(() => imported({ "a.json": answer })).toThrow("a query that failed or found nothing"),
);
