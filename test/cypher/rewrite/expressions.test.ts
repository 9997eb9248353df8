import fc from "fast-check";
import { expect, it } from "vitest";
import { ChaosGraphError } from "../../../src/base/errors.ts";
import { rowsOf } from "../sample.ts";

// The engine holds an entity as a bare number in many places. Whatever one is passed through, it must stay itself.

/** Expressions that give `X` back. */
const WRAPPERS = [
  "[X][0]",
  "head([X])",
  "last([X, X])",
  "{k: X}.k",
  "coalesce(null, X)",
  "CASE WHEN true THEN X END",
  "[y IN [X] | y][0]",
  "[y IN [X] WHERE y IS NOT NULL][0]",
  "([X] + [X])[1]",
  "([] + X)[0]",
  "reverse([X])[0]",
  "tail([X, X])[0]",
  "[X, X][-1..][0]",
  "[X][0..1][0]",
  "reduce(t = null, y IN [X] | y)",
  "[{k: [X]}][0].k[0]",
];

/** Clauses that give `x` back. */
const CLAUSES = [
  "WITH x, o, count(*) AS c",
  "WITH DISTINCT x, o",
  "WITH o, collect(x) AS xs UNWIND xs AS z WITH z AS x, o",
  "WITH o, collect(DISTINCT x)[0] AS x",
  "WITH o, collect({k: x}) AS ms WITH ms[0].k AS x, o",
  "WITH o, collect({k: x}) AS ms UNWIND ms AS m WITH m.k AS x, o",
  "UNWIND [x, o] AS z WITH DISTINCT z AS x, o",
  "CALL (x) { RETURN x AS z } WITH z AS x, o",
  "CALL (x, o) { RETURN x AS z UNION RETURN o AS z } WITH z AS x, o",
  "WITH x, o ORDER BY 1 LIMIT 5",
];

const SUBJECTS = {
  node: {
    origins: ["f", "nodes(p)[1]", "endNode(r)", "[(e)-->(g {id: 'f2'}) | g][0]"],
    same: "f",
    reads: {
      X: "(f2)",
      "(X).id": "f2",
      "labels(X)": ["fault"],
      "id(X)": "f2",
      "properties(X).id": "f2",
      "(X):fault": true,
      "X = o": true,
      "o IN [X]": true,
      "[y IN [X] | y {.*}.id]": ["f2"],
    },
  },
  relationship: {
    origins: ["r", "relationships(p)[0]", "[(e)-[s]->({id: 'f2'}) | s][0]"],
    same: "r",
    reads: {
      X: "[e2-f2]",
      "(X).runs": 106,
      "type(X)": "injects",
      "startNode(X).id": "e2",
      "id(X)": "e2 injects f2",
      "keys(X)": ["runs"],
      "(X):injects": true,
      "X = o": true,
      "[y IN [X] | y.runs]": [106],
    },
  },
  path: {
    origins: ["p"],
    same: "p",
    reads: {
      X: { nodes: ["(e2)", "(f2)"], edges: ["[e2-f2]"] },
      "length(X)": 1,
      "nodes(X)": ["(e2)", "(f2)"],
      "relationships(X)": ["[e2-f2]"],
      "[y IN relationships(X) | y.runs]": [106],
    },
  },
};

const wrapped = (base: string, wrappers: string[]) =>
  wrappers.reduce((inner, wrapper) => wrapper.replaceAll("X", `(${inner})`), base);

it.each(Object.entries(SUBJECTS))("a %s stays itself, or the query is refused", async (_name, subject) => {
  const wrappers = fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 2 });
  const step = fc.oneof(
    fc.constantFrom(...CLAUSES),
    wrappers.map((some) => `WITH ${wrapped("x", some)} AS x, o`),
  );
  const cases = fc.tuple(
    fc.constantFrom(...subject.origins),
    fc.array(step, { maxLength: 3 }),
    wrappers,
    fc.constantFrom(...Object.entries(subject.reads)),
  );
  const wrong: string[] = [];
  let answered = 0;
  for (const [origin, steps, last, [read, expected]] of fc.sample(cases, { seed: 4, numRuns: 600 })) {
    const query = `MATCH p = (e {id: 'e2'})-[r]->(f {id: 'f2'}) WITH ${origin} AS x, ${subject.same} AS o ${steps.join(" ")} RETURN ${read.replaceAll("X", wrapped("x", last))}`;
    const rows = await rowsOf(query).catch((error) => (error instanceof ChaosGraphError ? undefined : error.message));
    if (rows === undefined) continue;
    answered++;
    if (JSON.stringify(rows) !== JSON.stringify([[expected]])) wrong.push(`${query} gave ${JSON.stringify(rows)}`);
  }
  expect(wrong.sort((a, b) => a.length - b.length).slice(0, 12)).toEqual([]);
  expect(answered).toBeGreaterThan(350);
});
