import { onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { startHttp } from "./mcp.ts";
import { scratch } from "./scratch.ts";
import { manyRuns, testStore } from "./test-store.ts";

export const SLOW = {
  title: "Slow ledger",
  faults: ["tumult-net::inject_latency ledger:8080"],
  articles: ["Art. 25"],
};
/** Its title sorts and quotes differently wherever that can go wrong. */
export const ODD = { title: `a 'b' "c" \\ {d,NULL} $1 é 🧨`, faults: ["sh docker pause Cache", "sh docker kill db"] };

export const TOPOLOGY = `[[service]]\nname = "checkout"\ndepends_on = ["ledger"]\n[[service]]\nname = "ledger"\naliases = ["db"]\n`;

/** A store with some of everything in it. */
export async function filled(store?: string) {
  const made = testStore(store);
  await made.add(
    SLOW,
    manyRuns(12, (index) => (index % 5 === 1 ? "deviated" : "completed")),
  );
  await made.add(
    ODD,
    manyRuns(3, (index) => (["halted", "failed", "unchecked"] as const)[index], 1),
    { environment: "prod" },
  );
  await made.declare(TOPOLOGY);
  return made;
}

/** Every kind of answer, about every node. */
export async function everyAnswer({ answer, ask }: ReturnType<typeof testStore>) {
  const answers = {};
  const note = async (command: string, args = {}) => {
    answers[`${command} ${JSON.stringify(args)}`] = await answer(command, args);
  };
  for (const kind of ["experiment", "fault", "service", "journal", "deviation", "compliance_article"]) {
    await note("query", { kind, limit: 1000 });
    for (const { id } of (await ask("query", { kind, limit: 1000 })).nodes) {
      await note("neighbors", { node_id: id });
      if (kind === "journal") await note("explain", { node_id: id });
      if (kind === "service") await note("blast-radius", { node_id: id });
    }
  }
  for (const command of ["history", "coverage-gaps", "topology map", "topology lineage", "topology recommend"]) {
    await note(command);
  }
  return answers;
}

export function opened(location: string) {
  const store = openStore(location);
  onTestFinished(() => store.close());
  return store;
}

export const rowsOf = (location: string, sql: string) => opened(location).read((session) => session.all(sql));

/** A server that takes imports. */
export async function teamServer(store: string, flags: readonly string[] = [], env = {}) {
  const server = await startHttp(scratch(), ["--allow-write", "--store", store, ...flags], { env });
  async function post(body: string | Uint8Array, query = "", headers = {}) {
    const url = new URL(`/api/import/journal${query}`, server.url);
    const response = await fetch(url, { method: "POST", body, headers });
    return { status: response.status, ...(await response.json()) };
  }
  return { ...server, origin: server.url.origin, post };
}
