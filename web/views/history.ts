import { addressOf, countParameter, currentAddressWith, currentScope } from "../address.ts";
import type { Ask, Result } from "../api.ts";
import { type Child, fill, h } from "../dom.ts";
import {
  actions,
  badge,
  choice,
  count,
  experimentLink,
  facts,
  heading,
  link,
  more,
  note,
  noticeOf,
  section,
  shortName,
  strip,
  table,
  text,
  time,
} from "../parts.ts";
import type { PageView } from "../view.ts";

const FILTERS = ["regressed", "failing", "stale", "unproven", "passing", "flaky"] as const;
const STRIP = 24;

export function historyView(): PageView {
  const element = h("div", { class: "page" });
  let subject: string | null = null;

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const experiment = params.get("experiment");
    const service = params.get("service") || undefined;
    const limit = countParameter(params, "limit", 50);
    const content = experiment
      ? oneExperiment(
          await ask("history", { ...currentScope(), experiment, service, recent: limit }),
          experiment,
          service,
        )
      : await allExperiments(params.get("state") ?? undefined, service, limit, ask);
    fill(element, content);
    if (experiment !== subject) element.scrollTop = 0;
    subject = experiment;
  }

  return { element, show };
}

async function allExperiments(
  state: string | undefined,
  service: string | undefined,
  limit: number,
  ask: Ask,
): Promise<Child> {
  const history = await ask("history", { ...currentScope(), state, service, limit, recent: STRIP });
  const filters = FILTERS.filter((name) => history.counts[name] > 0).map((name) =>
    choice(badge(name, `${count(history.counts[name])} ${name}`), currentAddressWith({ state: name }), name === state),
  );
  const body = history.experiments.map((one) => [
    experimentLink(one.id, service),
    [badge(one.state), one.flaky && badge("flaky")],
    [time(one.since), one.environment && h("small", {}, " in ", text(one.environment))],
    count(one.runs),
    strip(one.recent),
  ]);
  return [
    heading(
      service ? ["History of ", link(service)] : "History",
      note("Regressions first. Each mark is a run, the newest on the right, and opens its explanation."),
      h(
        "nav",
        { class: "chips", "aria-label": "States" },
        choice("All", currentAddressWith({ state: undefined }), !state),
        filters,
      ),
    ),
    noticeOf(history),
    body.length > 0 && table("list history", ["Experiment", "State", "Since (UTC)", "Runs", "Latest runs"], body),
    more(body.length, history.count),
  ];
}

function oneExperiment(history: Result<"history">, asked: string, service: string | undefined): Child {
  const [one] = history.experiments;
  const id = one?.id ?? asked;
  const when = (at: string): Child => [time(at), " UTC", one?.environment && [", in ", text(one.environment)]];
  const runs = (one?.recent ?? []).map(({ run, verdict, started_at, environment }) => [
    time(started_at),
    badge(verdict),
    environment && text(environment),
    link(run),
  ]);
  return [
    h("a", { class: "back", href: addressOf("history") }, "← All experiments"),
    heading(
      [text(shortName(id)), one && [badge(one.state), one.flaky && badge("flaky")]],
      service && note(["Only its runs aimed at ", link(service), "."]),
    ),
    noticeOf(history),
    one && [
      facts({
        Since: when(one.since),
        "Last pass": one.last_pass_at && when(one.last_pass_at),
        Why: one.reason,
        "Latest runs": strip(one.recent?.slice(0, 2 * STRIP)),
      }),
      actions({ Neighbourhood: addressOf("node", { id }) }),
      section(count(one.runs, "run"), table("list", ["Started (UTC)", "Verdict", "Environment", "Run"], runs)),
      more(runs.length, one.runs),
    ],
  ];
}
