export { describePlan } from "./describe.ts";
export { freshJournalPath, reserveJournal, saveJournal } from "./journal-file.ts";
export { execute } from "./lifecycle.ts";
export { prefixErrors as at } from "./location.ts";
export { prepare } from "./plan.ts";
export { abridged, summaryOf } from "./summary.ts";
