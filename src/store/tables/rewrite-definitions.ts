import type { Definition } from "../../model/definition.ts";
import type { Session } from "../store.ts";

/** Puts every stored definition through `change`, which must keep its title. */
export async function rewriteDefinitions(
  session: Session,
  change: (definition: Definition) => Definition,
): Promise<void> {
  const rows = await session.all<{ digest: string; record: string }>(
    "SELECT DISTINCT digest, record FROM chaosgraph_definitions",
  );
  for (const { digest, record } of rows) {
    const changed = JSON.stringify(change(JSON.parse(record) as Definition));
    if (changed === record) continue;
    await session.run(
      "UPDATE chaosgraph_definitions SET record = $3 WHERE digest = $1 AND record = $2",
      digest,
      record,
      changed,
    );
  }
}
