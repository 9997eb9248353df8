import type { Answer, Measurements, Observation, Size } from "./measure.ts";

/** Tumult's published figures, in characters ÷ 4 of the structured form. */
const TUMULT = { tokens: 110, perRun: 8, storeWide: 20 };
/** Its figures are "about" these, so one this close is a tie. */
const TIE = 0.05;
/** The least per-run ratio that Tumult's own proof accepts. */
const TUMULT_FLOOR = 5;
const BUDGET = { text: 50, structured: 175, answer: 2_000, toolList: 2_200 };
/** A neighbourhood lists this many runs. The next one adds a tally, and those after it add nothing. */
const LISTED_RUNS = 5;

export interface Proof {
  /** Markdown, as the manual holds it. A figure after `~` varies a little with run ids and timings. */
  readonly table: string;
  readonly headline: string;
  readonly claims: readonly { readonly holds: boolean; readonly claim: string }[];
}

/** One way to count: a form of the answer, in a unit. */
interface Scale {
  readonly form: "text" | "structured";
  readonly count: (size: Size) => number;
}

const tokens = (size: Size): number => size.tokens;
const quarters = (size: Size): number => size.characters / 4;
const TEXT: Scale = { form: "text", count: tokens };
const STRUCTURED: Scale = { form: "structured", count: tokens };
const AS_TUMULT: Scale = { form: "structured", count: quarters };
const SCALES: readonly Scale[] = [TEXT, STRUCTURED, { form: "text", count: quarters }, AS_TUMULT];

const exactly = (value: number): string => String(Math.round(value));
const roughly = (value: number): string => `~${Math.round(value)}`;
const times = (value: number): string => `~${value < 10 ? value.toFixed(1) : Math.round(value)}×`;
const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export function prove({ runs, journals, faults, toolList }: Measurements): Proof {
  const run = (number: number): Observation => {
    const observation = runs[number - 1];
    if (!observation) throw new Error(`Run ${number} was not measured.`);
    return observation;
  };
  const last = run(runs.length);
  const of =
    (answer: Answer) =>
    (scale: Scale): number =>
      scale.count(answer[scale.form]);
  const journal = ({ count }: Scale): number => sum(runs.map((one) => count(one.journal))) / runs.length;
  const everyJournal = ({ count }: Scale): number => sum(journals.map(count));
  const growth = (from: number, to: number, scale: Scale): number =>
    (of(run(to).neighbourhood)(scale) - of(run(from).neighbourhood)(scale)) / (to - from);
  const early = (scale: Scale): number => journal(scale) / growth(1, LISTED_RUNS, scale);
  const perRun = (scale: Scale): number => journal(scale) / growth(1, runs.length, scale);
  const storeWide = (scale: Scale): number => everyJournal(scale) / of(faults)(scale);
  const repaid =
    (read: typeof journal, answer: Answer) =>
    (scale: Scale): number =>
      Math.ceil(scale.count(toolList) / (read(scale) - of(answer)(scale)));
  const drift = (scale: Scale): number => {
    const sizes = runs.map(({ faultAndService }) => of(faultAndService)(scale));
    return Math.max(...sizes) - Math.min(...sizes);
  };
  const lateGrowth = (scale: Scale): number => growth(LISTED_RUNS + 1, runs.length, scale);

  const row = (label: string, figure: (scale: Scale) => number, word: typeof exactly, tumult = ""): string =>
    `| ${[label, ...SCALES.map((scale) => word(figure(scale))), tumult].join(" | ")} |`;
  const table = [
    "| What | Text, tokens | Structured, tokens | Text, chars ÷ 4 | Structured, chars ÷ 4 | Tumult, published |",
    "|---|--:|--:|--:|--:|--:|",
    row("The service that an experiment targets", of(last.service), exactly, String(TUMULT.tokens)),
    row("Its fault and its service, in one call", of(last.faultAndService), exactly),
    row(`Change in that answer over ${runs.length - 1} more runs`, drift, exactly),
    row("One journal of that experiment", journal, roughly),
    row(`Journal ÷ what a run adds, runs 2 to ${LISTED_RUNS}`, early, times, `${TUMULT.perRun}×`),
    row(`Journal ÷ what a run adds, runs 2 to ${runs.length}`, perRun, times, `${TUMULT.perRun}×`),
    row(`All ${journals.length} journals ÷ the list of faults`, storeWide, times, `${TUMULT.storeWide}×`),
    row("The reading tools' list", ({ count }) => count(toolList), roughly),
    row("Questions that repay it, each in place of one journal", repaid(journal, last.faultAndService), roughly),
    row("The same, each in place of all journals", repaid(everyJournal, faults), roughly),
  ].join("\n");

  const headline =
    `An experiment's fault and service take ${exactly(of(last.faultAndService)(TEXT))} tokens as text, or ` +
    `${exactly(of(last.faultAndService)(STRUCTURED))} structured, however often it has run; ` +
    `one of its journals takes ${roughly(journal(TEXT))}.`;

  const answers = [faults, ...runs.map(({ neighbourhood }) => neighbourhood)];
  const claims: Proof["claims"] = [
    {
      claim: "Each answer names the fault and the service, and each run is in the graph as soon as it ends.",
      holds: runs.every(
        ({ service, faultAndService, neighbourhood }, index) =>
          service.nodes.includes("svc:demo-app") &&
          ["svc:demo-app", "fault:tumult-net::inject_latency"].every((id) => faultAndService.nodes.includes(id)) &&
          neighbourhood.nodes.some((id) => id.startsWith("run:") && !runs[index - 1]?.neighbourhood.nodes.includes(id)),
      ),
    },
    {
      claim: `On Tumult's question and scale we only tie with its ${TUMULT.tokens}: the structured answer has the same fields.`,
      holds: of(last.service)(AS_TUMULT) <= TUMULT.tokens * (1 + TIE),
    },
    {
      claim: `Fault and service together fit ${BUDGET.text} tokens of text, and ${BUDGET.structured} structured.`,
      holds: [TEXT, STRUCTURED].every((scale) => of(last.faultAndService)(scale) <= BUDGET[scale.form]),
    },
    { claim: "That answer keeps its size as runs pile up.", holds: SCALES.every((scale) => drift(scale) === 0) },
    {
      claim:
        `For runs 2 to ${LISTED_RUNS} the structured form is behind, since it gives each run's verdict and time too: ` +
        `${times(early(AS_TUMULT))} to Tumult's ${TUMULT.perRun}×. That is still above the ${TUMULT_FLOOR}× that its proof asks for.`,
      holds: early(AS_TUMULT) >= TUMULT_FLOOR,
    },
    {
      claim: `After run ${LISTED_RUNS + 1} a run adds no character, so over ${runs.length} runs each form reaches Tumult's ${TUMULT.perRun}×.`,
      holds: SCALES.every(
        (scale) => perRun(scale) >= TUMULT.perRun && (scale.count === tokens || lateGrowth(scale) <= 0),
      ),
    },
    {
      claim: `Store-wide each form reaches Tumult's ${TUMULT.storeWide}×. Call it a tie: the ratio grows with the number of journals.`,
      holds: SCALES.every((scale) => storeWide(scale) >= TUMULT.storeWide),
    },
    {
      claim: `No answer passes ${BUDGET.answer} tokens, and the tool list does not pass ${BUDGET.toolList}.`,
      holds:
        toolList.tokens <= BUDGET.toolList &&
        answers.every(({ text, structured }) => Math.max(text.tokens, structured.tokens) <= BUDGET.answer),
    },
  ];
  return { table, headline, claims };
}
