import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { type Server, timed } from "./processes.ts";
import { type Budgets, figure, median, printTable, quantile } from "./table.ts";
import { END, EXPERIMENTS, runId, SERVICES, serviceName, titleOf } from "./workload.ts";

export interface Question {
  readonly label: string;
  readonly tool: string;
  /** Times the no-op. A cold question has none: it needs the store, or state that no earlier call has worked out. */
  readonly budget: 3 | 20 | "cold";
  /** The arguments of call number `n`. */
  readonly args: (n: number) => Record<string, unknown>;
}

export const experiment = (n: number): string => `exp:${titleOf(n % EXPERIMENTS)}`;
const service = (n: number): string => `svc:${serviceName(n % SERVICES)}`;
const ask = (label: string, tool: string, budget: Question["budget"], args: Question["args"]): Question => ({
  label,
  tool: tool.startsWith("tumult_") ? tool : `tumult_chaosgraph_${tool}`,
  budget,
  args,
});

export const TARGETED = ask("`neighbors`, fault and service", "neighbors", 3, (n) => ({
  node_id: experiment(n),
  rel: "injects,targets",
}));

const earlier: Question["args"] = (n) => ({ as_of: new Date(Date.parse(END) - n * 3_600_000).toISOString() });

const CYPHER = "MATCH (e:experiment {id: $id})-[:injects]->(f:fault), (e)-[:targets]->(s:service) RETURN f.id, s.id";

export const QUESTIONS: readonly Question[] = [
  TARGETED,
  ask("`neighbors` of an experiment", "neighbors", 3, (n) => ({ node_id: experiment(n) })),
  ask("`neighbors` of a service", "neighbors", 3, (n) => ({ node_id: service(n) })),
  ask("`neighbors` of a run", "neighbors", 3, (n) => ({ node_id: `run:${runId(n % 1000)}` })),
  ask("`query` for services", "query", 3, (n) => ({ kind: "service", offset: n % 200 })),
  ask("`query` for runs", "query", 3, (n) => ({ kind: "journal", offset: n % 20 })),
  ask("`path`", "path", 3, (n) => ({ from: service(n % 60), to: service(210 + (n % 90)) })),
  ask("`blast-radius`", "blast_radius", 3, (n) => ({ node_id: service(210 + (n % 90)) })),
  ask("`explain`, asked before", "explain", 20, (n) => ({ node_id: experiment(n % 20) })),
  ask("`history`", "history", 20, (n) => ({ as_of: END, offset: n % 100 })),
  ask("`coverage-gaps`", "coverage_gaps", 20, () => ({ as_of: END })),
  ask("`topology map`", "tumult_topology_map", 20, () => ({ as_of: END })),
  ask("`topology lineage`", "tumult_compliance_lineage", 20, () => ({ as_of: END })),
  ask("`topology recommend`", "tumult_recommend_injection", 20, () => ({ as_of: END })),
  ask("`cypher` without runs", "cypher", 20, (n) => ({ query: CYPHER, params: { id: experiment(n) } })),
  ask("Cold: `explain` of a run not asked about", "explain", "cold", (n) => ({ node_id: `run:${runId(n % 1000)}` })),
  ask("Cold: `history`, a new `as_of`", "history", "cold", earlier),
  ask("Cold: `topology map`, a new `as_of`", "tumult_topology_map", "cold", earlier),
  ask("Cold: `topology lineage`, a new `as_of`", "tumult_compliance_lineage", "cold", earlier),
];

export interface Subject {
  readonly name: string;
  readonly server: Server;
}

export interface Timing {
  readonly question: Question;
  readonly noop: number[];
  /** By subject. */
  readonly times: Map<string, number[]>;
  readonly tokens: { text: number; structured: number };
}

/** The calls are made in short turns, so that a busy moment of the machine falls on every server alike. */
const TURN = 50;

export async function timeQuestions(noop: Server, subjects: readonly Subject[]): Promise<Timing[]> {
  const timings: Timing[] = [];
  for (const question of QUESTIONS) {
    const timing: Timing = {
      question,
      noop: [],
      times: new Map(subjects.map(({ name }) => [name, []])),
      tokens: { text: 0, structured: 0 },
    };
    const [warmUp, measured] = question.budget === "cold" ? [50, 100] : [500, 500];
    for (let first = 0; first < warmUp + measured; first += TURN) {
      const calls = Array.from({ length: TURN }, (_, index) => question.args(first + index));
      const warm = first >= warmUp;
      for (const _ of calls) {
        const { ms } = await timed(() => noop.call("noop"));
        if (warm) timing.noop.push(ms);
      }
      for (const { name, server } of subjects) {
        for (const args of calls) {
          const { ms, value } = await timed(() => server.call(question.tool, args));
          if (warm) timing.times.get(name)?.push(ms);
          if (first > 0) continue;
          timing.tokens.text = Math.max(timing.tokens.text, countTokens(value.text));
          timing.tokens.structured = Math.max(timing.tokens.structured, countTokens(JSON.stringify(value.structured)));
        }
      }
    }
    timings.push(timing);
  }
  return timings;
}

export function printTimings(timings: readonly Timing[], subjects: readonly Subject[]): void {
  const cell = (times: readonly number[] = []): string => `${figure(median(times))} / ${figure(quantile(times, 0.99))}`;
  printTable(
    "Answers: median / 99th percentile in ms, and the most tokens as text / structured",
    ["Question", "No-op", ...subjects.map(({ name }) => name), "Tokens"],
    timings.map(({ question, noop, times, tokens }) => [
      question.label,
      cell(noop),
      ...subjects.map(({ name }) => cell(times.get(name))),
      `${figure(tokens.text)} / ${figure(tokens.structured)}`,
    ]),
  );
}

/** Holds the slowest of some questions against a budget, since a budget is met only if all meet it. */
export function judgeSlowest(
  budgets: Budgets,
  what: string,
  timings: readonly Timing[],
  against: { subject: string; base?: string; times: number },
): void {
  const { subject, base, times } = against;
  const [worst] = timings
    .map((timing) => ({
      label: timing.question.label,
      ms: median(timing.times.get(subject) ?? []),
      baseMs: median((base ? timing.times.get(base) : timing.noop) ?? []),
    }))
    .sort((a, b) => b.ms / b.baseMs - a.ms / a.baseMs);
  if (worst) budgets.relative(`${what}; the worst is ${worst.label}`, worst.ms, worst.baseMs, times, base ?? "no-op");
}
