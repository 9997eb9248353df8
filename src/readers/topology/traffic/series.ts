import { ChaosGraphError } from "../../../base/errors.ts";
import type { Field } from "../../../parse/field.ts";
import { jsonValues, startsAsJson } from "./json-values.ts";

/** The last value of one Prometheus series. */
export interface Sample {
  /** Empty after an aggregation. */
  readonly metric: string;
  readonly labels: ReadonlyMap<string, string>;
  readonly value: number;
}

/** The series of a query's answer, or those of exposition text whose names `wanted` matches. */
export function samplesIn(text: string, wanted: RegExp): Sample[] {
  if (startsAsJson(text)) return [...jsonValues(text)].flatMap(answerSamples);
  return text.split("\n").flatMap((line, index) => {
    const [, metric = "", rest = ""] = /^\s*([\w:]*)\s*\{(.*)/.exec(line) ?? [];
    return wanted.test(metric) ? exposedSample(metric, rest, index + 1) : [];
  });
}

function answerSamples(answer: Field): Sample[] {
  const series = answer.get("data").get("result").list();
  return series.map((one) => {
    const labels = new Map(
      one
        .get("metric")
        .entries()
        .map(([name, value]) => [name, value.plain]),
    );
    const point = one.get("values").items().at(-1) ?? one.get("value");
    return { metric: labels.get("__name__") ?? "", labels, value: Number(point.items()[1]?.plain) };
  });
}

function exposedSample(metric: string, rest: string, line: number): Sample {
  const labels = new Map<string, string>();
  let end = 0;
  for (const [whole, name = "", value = ""] of rest.matchAll(/\s*(\w+)\s*=\s*"([^"\\]*(?:\\.[^"\\]*)*)"\s*,?/gy)) {
    labels.set(name, value.replace(/\\(["\\])/g, "$1"));
    end += whole.length;
  }
  const value = /^\s*\}\s*(\S+)/.exec(rest.slice(end))?.[1];
  if (value !== undefined) return { metric, labels, value: Number(value) };
  throw new ChaosGraphError(
    `line ${line}: not a sample such as name{label="value"} 7. If it was cut short, export it again`,
  );
}
