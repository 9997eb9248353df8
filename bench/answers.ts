import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { type Server, timed } from "./processes.ts";
import { type Budgets, figure, median, printTable, quantile } from "./table.ts";
import { END, EXPERIMENTS, runId, SERVICES, serviceName, titleOf } from "./workload.ts";

export interface Question {
  readonly label: string;
  readonly tool: string;
  /** Times the no-op. A cold question works out the state of another date, and is held against a cold start instead. */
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

/** Each question has its own dates, so that none finds the state that another has worked out. */
const earlier =
  (minute: number): Question["args"] =>
  (n) => ({ as_of: new Date(Date.parse(END) - n * 3_600_000 - minute * 60_000).toISOString() });

const onBuild: Question["args"] = (n) => ({ as_of: END, build: [`${serviceName(n % SERVICES)}=1.2000.0`] });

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
  ask("`explain`", "explain", 20, (n) => ({ node_id: `run:${runId(n % 1000)}` })),
  ask("`explain` of a service", "explain", 20, (n) => ({ node_id: service(n), as_of: END })),
  ask("`neighbors` of a run, by a short id", "neighbors", 3, (n) => ({
    node_id: `run:${runId(n % 1000).slice(0, 13)}`,
  })),
  ask("`history` of an experiment, with its breaks", "history", 20, (n) => ({ as_of: END, experiment: experiment(n) })),
  ask("`history`", "history", 20, (n) => ({ as_of: END, offset: n % 100 })),
  ask("`dependencies`", "dependencies", 20, (n) => ({ as_of: END, offset: n % 100 })),
  ask("`dependencies` of a service", "dependencies", 20, (n) => ({ as_of: END, service: service(n) })),
  ask("`check`, 100 rules", "check", 20, () => ({ as_of: END })),
  ask("`coverage-gaps`", "coverage_gaps", 20, () => ({ as_of: END })),
  ask("`topology map`", "tumult_topology_map", 20, () => ({ as_of: END })),
  ask("`topology lineage`", "tumult_compliance_lineage", 20, () => ({ as_of: END })),
  ask("`check --build`", "check", 20, onBuild),
  ask("`topology recommend`", "tumult_recommend_injection", 20, () => ({ as_of: END })),
  ask("`topology recommend --build`", "tumult_recommend_injection", 20, onBuild),
  ask("`topology recommend`, past the open breaks", "tumult_recommend_injection", 20, () => ({
    as_of: END,
    offset: 30,
  })),
  ask("`cypher` without runs", "cypher", 20, (n) => ({ query: CYPHER, params: { id: experiment(n) } })),
  ask("Cold: `changes`, a new `since`", "changes", "cold", (n) => ({ as_of: END, since: `${168 + n}h` })),
  ask("Cold: `changes` that are `stopped`", "changes", "cold", (n) => ({
    as_of: "2027-01-01",
    since: `${960 + n}h`,
    kind: "stopped",
  })),
  // Every failed check of the workload saw this, in whichever way it is cut.
  ask("Cold: `history` with a `symptom`", "history", "cold", (n) => ({
    as_of: END,
    symptom: "503 Service Unavailable".slice(0, 3 + (n % 21)),
  })),
  ask("Cold: `history`, a new `as_of`", "history", "cold", earlier(1)),
  ask("Cold: `changes`, a new `as_of`", "changes", "cold", earlier(2)),
  ask("Cold: `dependencies`, a new `as_of`", "dependencies", "cold", earlier(3)),
  ask("Cold: `check`, a new `as_of`", "check", "cold", earlier(4)),
  ask("Cold: `coverage-gaps`, a new `as_of`", "coverage_gaps", "cold", earlier(5)),
  ask("Cold: `blast-radius`, a new `as_of`", "blast_radius", "cold", (n) => ({
    ...earlier(6)(n),
    node_id: service(210 + (n % 90)),
  })),
  ask("Cold: `topology recommend`, a new `as_of`", "tumult_recommend_injection", "cold", earlier(7)),
  ask("Cold: `topology map`, a new `as_of`", "tumult_topology_map", "cold", earlier(8)),
  ask("Cold: `topology lineage`, a new `as_of`", "tumult_compliance_lineage", "cold", earlier(9)),
];

export interface Subject {
  readonly name: string;
  readonly server: Server;
}

/** The times of one round's calls. */
interface Round {
  readonly noop: number[];
  /** By subject. */
  readonly times: Map<string, number[]>;
}

export interface Timing {
  readonly question: Question;
  readonly rounds: Round[];
  readonly tokens: { text: number; structured: number };
}

/** The calls are made in short turns, so that a busy moment of the machine falls on every server alike. */
const TURN = 50;
/** The calls of each round. Other questions come between a question's rounds, so each round warms up again. */
const WARM_ROUNDS = [
  { warmUp: 500, measured: 200 },
  { warmUp: 50, measured: 200 },
  { warmUp: 50, measured: 200 },
];
const COLD_ROUNDS = [{ warmUp: 10, measured: 100 }];

export async function timeQuestions(noop: Server, subjects: readonly Subject[]): Promise<Timing[]> {
  const timings = QUESTIONS.map((question): Timing => ({ question, rounds: [], tokens: { text: 0, structured: 0 } }));

  /** Makes the calls numbered `from` up to `to` on every server. */
  async function timeCalls({ question, tokens }: Timing, from: number, to: number): Promise<Round> {
    const round: Round = { noop: [], times: new Map(subjects.map(({ name }) => [name, []])) };
    for (let first = from; first < to; first += TURN) {
      const calls = Array.from({ length: Math.min(TURN, to - first) }, (_, index) => question.args(first + index));
      for (const _ of calls) round.noop.push((await timed(() => noop.call("noop"))).ms);
      for (const { name, server } of subjects) {
        for (const args of calls) {
          const { ms, value } = await timed(() => server.call(question.tool, args));
          round.times.get(name)?.push(ms);
          if (first > 0) continue;
          tokens.text = Math.max(tokens.text, countTokens(value.text));
          tokens.structured = Math.max(tokens.structured, countTokens(JSON.stringify(value.structured)));
        }
      }
    }
    return round;
  }

  for (const cold of [false, true]) {
    let first = 0;
    for (const { warmUp, measured } of cold ? COLD_ROUNDS : WARM_ROUNDS) {
      for (const timing of timings.filter(({ question }) => (question.budget === "cold") === cold)) {
        await timeCalls(timing, first, first + warmUp);
        timing.rounds.push(await timeCalls(timing, first + warmUp, first + warmUp + measured));
      }
      first += warmUp + measured;
    }
  }
  return timings;
}

export function printTimings(timings: readonly Timing[], subjects: readonly Subject[]): void {
  const cell = (times: readonly number[]): string => `${figure(median(times))} / ${figure(quantile(times, 0.99))}`;
  printTable(
    "Answers: median / 99th percentile in ms, and the most tokens as text / structured",
    ["Question", "No-op", ...subjects.map(({ name }) => name), "Tokens"],
    timings.map(({ question, rounds, tokens }) => [
      question.label,
      cell(rounds.flatMap(({ noop }) => noop)),
      ...subjects.map(({ name }) => cell(rounds.flatMap(({ times }) => times.get(name) ?? []))),
      `${figure(tokens.text)} / ${figure(tokens.structured)}`,
    ]),
  );
}

interface Pair {
  readonly ms: number;
  readonly baseMs: number;
}

/**
 * Holds the slowest of some questions against a budget, since a budget is met only if all meet it. A question is
 * judged by the round whose ratio is the median.
 */
export function judgeSlowest(
  budgets: Budgets,
  what: string,
  timings: readonly Timing[],
  against: { subject: string; base?: string; times: number },
): void {
  const { subject, base, times } = against;
  const byRatio = (a: Pair, b: Pair): number => a.ms / a.baseMs - b.ms / b.baseMs;
  const worst = timings
    .flatMap(({ question, rounds }) => {
      const pairs = rounds.map((round) => ({
        label: question.label,
        ms: median(round.times.get(subject) ?? []),
        baseMs: median((base ? round.times.get(base) : round.noop) ?? []),
      }));
      return pairs.sort(byRatio)[Math.floor(pairs.length / 2)] ?? [];
    })
    .sort(byRatio)
    .at(-1);
  if (worst) budgets.relative(`${what}; the worst is ${worst.label}`, worst.ms, worst.baseMs, times, base ?? "no-op");
}
