import type { VNode } from "preact";
import { EXPERIMENT_STATES } from "../../src/model/states.ts";
import { inPlace, limitsInWords, placeInWords } from "../../src/present/breaks.ts";
import { clauses } from "../../src/present/lists.ts";
import { addressOf, currentOwnership, currentScope } from "../address.ts";
import { ALL, type Result } from "../client/api.ts";
import { askMap } from "../client/services.ts";
import { Badge, Counts, stateLook } from "../parts/badges.tsx";
import { Filters, nameFilter } from "../parts/fields.tsx";
import { Facts, Heading, Muted, Notices, Section } from "../parts/layout.tsx";
import { Actions, addressOfNode, ExperimentLink, NodeLink, shortName } from "../parts/links.tsx";
import { hasRecoveryTimes, RecoveryChart } from "../parts/recovery-chart.tsx";
import { Strip } from "../parts/strip.tsx";
import { PagedTable, pageAsked } from "../parts/table.tsx";
import { count, inSeconds, Text, Time } from "../parts/text.tsx";
import type { PageView } from "../view.ts";

type Entry = Result<"history">["experiments"][number];

const FILTERS = [...EXPERIMENT_STATES, "flaky"] as const;
const STRIP = 24;
const LONG_STRIP = 40;

export const historyView: PageView = (visit) =>
  (visit.params.get("experiment") ? oneExperiment : allExperiments)(visit);

const allExperiments: PageView = async ({ params, ask }) => {
  const [service, state] = [params.get("service") || undefined, params.get("state") || undefined];
  const question = { ...currentScope(), ...currentOwnership(), service, state, recent: STRIP };
  // The tool takes no name, so that filter needs every experiment.
  const byName = Boolean(params.get("name"));
  const { offset, limit } = byName ? { offset: 0, limit: ALL } : pageAsked();
  const [{ map }, history] = await Promise.all([askMap(ask), ask("history", { ...question, offset, limit })]);
  const isNamed = nameFilter();
  const rows = history.experiments.filter(({ id }) => isNamed(shortName(id)));
  const countOf = (counted: (typeof FILTERS)[number]): number =>
    byName
      ? rows.filter((one) => (counted === "flaky" ? one.flaky : one.state === counted)).length
      : history.counts[counted];
  return (
    <div class="page">
      <Heading
        title={
          service ? (
            <>
              History of <NodeLink id={service} />
            </>
          ) : (
            "History"
          )
        }
      >
        <Muted>Regressions first. Each mark is a run, the newest on the right, and opens its explanation.</Muted>
        <Filters services={map.services} states={FILTERS} />
        <Counts states={FILTERS} of={countOf} look={stateLook} />
      </Heading>
      <Notices of={[history]} />
      {rows.length === 0 && history.experiments.length > 0 && <Muted>No experiment has that in its name.</Muted>}
      <PagedTable
        kind="list history"
        rows={rows}
        total={byName ? rows.length : history.count}
        skipped={offset}
        keyOf={({ id }) => id}
        columns={[
          {
            name: "Experiment",
            cell: (one) => (
              <>
                <ExperimentLink id={one.id} service={service} />
                <Caveat of={one} />
              </>
            ),
          },
          { name: "State", cell: (one) => <EntryState of={one} /> },
          {
            name: "Since (UTC)",
            cell: (one) => (
              <span>
                <Time at={one.since} />
                <small>
                  <Text>{inPlace(one)}</Text>
                </small>
              </span>
            ),
          },
          { name: "Runs", cell: ({ runs }) => count(runs) },
          { name: "Latest runs", cell: ({ recent }) => <Strip recent={recent} /> },
        ]}
      />
    </div>
  );
};

const oneExperiment: PageView = async ({ params, ask }) => {
  const [experiment, service] = [params.get("experiment") ?? "", params.get("service") || undefined];
  const { offset, limit } = pageAsked();
  const history = await ask("history", { ...currentScope(), experiment, service, recent: offset + limit, limit: ALL });
  const [one] = history.experiments;
  const latest = one?.recent?.slice(0, LONG_STRIP);
  const when = (at: string): VNode => (
    <>
      <Time at={at} /> UTC<Text>{inPlace(one ?? {})}</Text>
    </>
  );
  return (
    <div class="page narrow">
      <a class="back" href={addressOf("history")}>
        ← All experiments
      </a>
      <Heading
        title={
          <>
            <Text>{shortName(one?.id ?? experiment)}</Text>
            {one && <EntryState of={one} />}
          </>
        }
      >
        {service && (
          <Muted>
            Only its runs that hit or watched <NodeLink id={service} />.
          </Muted>
        )}
      </Heading>
      <Notices of={[history]} />
      {one && (
        <>
          <Facts
            of={{
              Since: when(one.since),
              "Last pass": one.last_pass_at && when(one.last_pass_at),
              Why: one.reason && <Text>{one.reason}</Text>,
              Size: limitsInWords(one),
              Environments: one.environments?.map((own) => (
                <p key={placeInWords(own)}>
                  <Badge of={own.state} /> <Text>{placeInWords(own)}</Text>
                </p>
              )),
              "Failed rollback": one.rollback_failed?.map((own) => (
                <p key={own.run}>
                  <NodeLink id={own.run} label={own.steps.join(", ")} />
                  <Text>{inPlace(own)}</Text>
                </p>
              )),
              "Latest runs": <Strip recent={latest} />,
            }}
          />
          <Actions
            to={{
              "The run that shows it": addressOfNode(one.shown_by ?? one.last_run),
              Neighbourhood: addressOf("node", { id: one.id }),
            }}
          />
          {hasRecoveryTimes(latest) && (
            <Section title="Recovery time">
              <RecoveryChart recent={latest} />
            </Section>
          )}
          <Section title={count(one.runs, "run")}>
            <PagedTable
              kind="list"
              rows={one.recent ?? []}
              total={one.runs}
              keyOf={({ run }) => run}
              columns={[
                { name: "Started (UTC)", cell: (run) => <Time at={run.started_at} /> },
                { name: "Verdict", cell: (run) => <Badge of={run.verdict} label={run.void ? "void" : undefined} /> },
                { name: "Environment", cell: ({ environment }) => environment && <Text>{environment}</Text> },
                { name: "Recovery", cell: ({ recovery_s }) => recovery_s !== undefined && inSeconds(recovery_s) },
                { name: "Run", cell: ({ run }) => <NodeLink id={run} /> },
              ]}
            />
          </Section>
        </>
      )}
    </div>
  );
};

/** What the marks cannot show: that later passes were smaller than the break, or that a pass left its fault behind. */
function Caveat({ of }: { readonly of: Entry }): VNode | null {
  const words = clauses(of.held_at && of.broke_at && limitsInWords(of), of.rollback_failed && "a rollback failed");
  return words ? (
    <p>
      <small>{words}</small>
    </p>
  ) : null;
}

function EntryState({ of: { state, flaky } }: { readonly of: Entry }): VNode {
  return (
    <span>
      <Badge of={state} />
      {flaky && <Badge of="flaky" />}
    </span>
  );
}
