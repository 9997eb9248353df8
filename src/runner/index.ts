export { describePlan } from "./describe.ts";
export { freshJournalPath, reserveJournal, saveJournal } from "./journal/file.ts";
export { abridgeJournal, summaryOf } from "./journal/summary.ts";
export { execute } from "./lifecycle.ts";
export { prepare } from "./plan.ts";
