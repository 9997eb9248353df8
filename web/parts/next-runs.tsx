import type { VNode } from "preact";
import type { Result } from "../client/api.ts";
import { Draft } from "./draft.tsx";
import { Notices, Section } from "./layout.tsx";
import { ExperimentLink, NodeLink, Sentence } from "./links.tsx";
import { Text } from "./text.tsx";

export function NextRuns({ advice }: { readonly advice: Result<"topology recommend"> }): VNode {
  return (
    <Section title="Run next">
      {advice.recommendations.map(({ service_id, plugin, action, category, watching, experiment, reasons, draft }) => (
        <div key={`${service_id} ${category} ${watching} ${experiment}`} class="card next">
          <h3>
            {experiment ? (
              <>
                Rerun <ExperimentLink id={experiment} service={service_id} />
              </>
            ) : (
              <code>
                <Text>{`${plugin}::${action}`}</Text>
              </code>
            )}
          </h3>
          <p>
            {category} on <NodeLink id={service_id} />
            {watching && (
              <>
                , watching <NodeLink id={watching} />
              </>
            )}
          </p>
          <ul class="muted">
            {reasons.map((reason) => (
              <li key={reason}>
                <Sentence>{reason}</Sentence>
              </li>
            ))}
          </ul>
          {draft && <Draft of={draft} />}
        </div>
      ))}
      {advice.recommendations.length === 0 && <Notices of={[advice]} />}
    </Section>
  );
}
