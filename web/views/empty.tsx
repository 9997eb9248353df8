import { Heading, Muted, Section } from "../parts/layout.tsx";
import { Text } from "../parts/text.tsx";
import type { PageView } from "../view.ts";

export const emptyView: PageView = async ({ status }) => (
  <div class="page narrow">
    <Heading title="This store has no runs yet">
      <Muted>
        <Text>{status.store}</Text>. This page will change as soon as it has.
      </Muted>
    </Heading>
    <Section title="Add the journals of your chaos experiments">
      <pre>{"chaosgraph ingest <journal files or folders>"}</pre>
    </Section>
    <Section title="Say how your services depend on each other">
      <pre>{"chaosgraph topology import <file>"}</pre>
    </Section>
    <Muted>If you gave --store to the server, give the same to these commands.</Muted>
  </div>
);
