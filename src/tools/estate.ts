import { blastRadius } from "./blast-radius.ts";
import { check } from "./check.ts";
import { coverageGaps } from "./coverage-gaps.ts";
import { history } from "./history.ts";
import { lineage } from "./lineage.ts";
import { map } from "./map.ts";
import { path } from "./path.ts";
import { recommend } from "./recommend.ts";

/** The questions about the state of services and experiments, by the name of their command. */
export const estateQuestions = {
  history,
  "coverage-gaps": coverageGaps,
  "blast-radius": blastRadius,
  path,
  "topology map": map,
  "topology lineage": lineage,
  "topology recommend": recommend,
};

/** Those that are commands only. */
export const estateCommands = [check];
