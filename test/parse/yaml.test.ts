import { expect, it } from "vitest";
import { MAX_YAML_LENGTH } from "../../src/parse/limits.ts";
import { parseYaml } from "../../src/parse/yaml.ts";
import { list, meshFault, read, yaml } from "../readers/samples.ts";

const head = yaml(meshFault());
const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");
const tower = Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join("\n");
it.each([
  ["deep nesting", `${head}x: ${"[".repeat(100_000)}`, /nested more than 200/],
  ["nesting through aliases", `${head}a0: &a0 x\n${tower}`, /nested more than 200/],
  ["alias expansion", `${head}a0: &a0 x\n${laughs}`, /aliases expand to more than 100000/],
  ["an alias inside its anchor", `${head}x: &x [*x]`, /no whole anchor/],
  ["a huge line", `${head}x: ${"y".repeat(MAX_YAML_LENGTH)}`, /more than 8 MiB of YAML/],
  ["a huge map", head + Array.from({ length: 20_000 }, (_, n) => `k${n}: v\n`).join(""), /more than 10000 entries/],
  ["endless blank lines", head + "\n".repeat(200_000), /more than 200000 lines/],
  ["a line of endless values", `${head}x: [${"[a,a],".repeat(70_000)}]`, /more than 200000 lines/],
  ["a line of endless tags", `${head}x: ${"!a ".repeat(100_000)}`, /line \d+: not valid YAML\. /],
  ["a list that was cut short", yaml(list(meshFault())).replace("kind: List", ""), /kind is missing.*cut short/],
  ["exports joined without a divider", head + head, /line \d+: a key is repeated/],
])("refuses %s", (_name, content, reason) => {
  expect(read(content)).toMatchObject({ runs: [], refused: [expect.stringMatching(reason)] });
});

it("takes a label that is printed twice, unless its values differ", () => {
  const labels = (second) => `labels:\n  app: cart\n  app: ${second}\n`;
  expect(parseYaml(labels("cart"))[0].value).toEqual({ labels: { app: "cart" } });
  expect(() => parseYaml(labels("shop"))).toThrow(/line 3: a key is repeated/);
});
