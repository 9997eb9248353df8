import { cypher } from "./cypher.ts";
import { estateCommands, estateQuestions } from "./estate.ts";
import { explain } from "./explain.ts";
import { forget } from "./forget.ts";
import { ingest } from "./ingest.ts";
import { neighbors } from "./neighbors.ts";
import { query } from "./query.ts";
import { readJournal } from "./read-journal.ts";
import { rebuild } from "./rebuild.ts";
import { runExperiment } from "./run-experiment.ts";
import type { Tool } from "./tool.ts";
import { topologyImport } from "./topology-import.ts";

/** The questions that a store answers, by the name of their command. */
export const questions = { query, neighbors, explain, ...estateQuestions, cypher };

/** What MCP serves, as far as each one's access is allowed. */
export const tools: readonly Tool[] = [...Object.values(questions), readJournal, ingest, topologyImport, runExperiment];

/** Commands that no agent is offered. */
export const maintenance: readonly Tool[] = [...estateCommands, rebuild, forget];
