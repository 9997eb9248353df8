import { addressOf } from "../address.ts";
import { ALL, type Ask, type Result } from "../api.ts";
import { type Child, fill, h } from "../dom.ts";
import {
  actions,
  badge,
  facts,
  heading,
  link,
  links,
  note,
  noticeOf,
  section,
  strip,
  table,
  text,
  time,
} from "../parts.ts";
import type { PageView } from "../view.ts";

type Run = Result<"explain">;

const BASES = { action_failed: "its action failed", sole_fault: "the only fault applied" };

export function runView(): PageView {
  const element = h("div", { class: "page narrow" });

  async function show(params: URLSearchParams, ask: Ask): Promise<void> {
    const run = await ask("explain", { node_id: params.get("id") ?? "", limit: ALL });
    const { experiments } = await ask("history", { experiment: run.experiment, recent: 40 });
    fill(
      element,
      heading([link(run.experiment), badge(run.verdict)], run.reason && note(text(run.reason))),
      noticeOf(run),
      facts({
        Started: [time(run.started_at), " UTC", run.environment && [", in ", text(run.environment)]],
        Status: run.status,
        Services: links(run.services),
        "Faults applied": links(run.faults) || "none",
        Cause: run.basis && [links(run.caused_by), ` (${BASES[run.basis]})`],
        "Possible causes": links(run.candidates ?? []),
        Recovery: recoveryOf(run),
      }),
      failedChecks(run),
      failedSteps("Failed actions", run.failed_actions),
      failedSteps("Failed rollbacks", run.failed_rollbacks),
      sinceLastPass(run),
      section("The experiment's latest runs", strip(experiments[0]?.recent, run.run)),
      section(
        "Journal",
        facts({ Run: code(run.run), File: code(run.source), "SHA-256": code(run.digest) }),
        actions({ Neighbourhood: addressOf("node", { id: run.run }) }),
      ),
    );
  }

  return { element, show };
}

function code(value: string | undefined): Child {
  // Unlike a name, an output keeps its lines.
  return (
    value &&
    h(
      "code",
      {},
      value.split(/\r?\n/).map((line, at) => [at > 0 && h("br"), text(line)]),
    )
  );
}

function recoveryOf({ recovered, recovery_s }: Run): Child {
  const seconds = recovery_s !== undefined && `${Number(recovery_s.toFixed(2))} s`;
  return recovered === false ? ["none", seconds && ` within ${seconds}`] : seconds;
}

function failedChecks({ failed_checks }: Run): Child {
  const body = failed_checks.map(({ name, phase, observed, expected }) => [
    text(name),
    phase,
    code(observed),
    code(expected),
  ]);
  return (
    body.length > 0 && section("Failed checks", table("list failures", ["Check", "When", "Saw", "Expected"], body))
  );
}

function failedSteps(title: string, steps: Run["failed_actions"]): Child {
  const body = steps.map(({ name, error }) => [text(name), code(error)]);
  return body.length > 0 && section(title, table("list failures", ["Step", "Error"], body));
}

function sinceLastPass({ last_pass }: Run): Child {
  if (!last_pass) return undefined;
  const { run, started_at, differences } = last_pass;
  return section(
    "Since the last pass",
    h("p", {}, link(run), " passed at ", time(started_at), " UTC."),
    differences.length === 0 && note("The journals show no difference in what was done."),
    h(
      "ul",
      {},
      differences.map((difference) => h("li", {}, text(difference))),
    ),
  );
}
