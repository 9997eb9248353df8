// What can be told from the name of an action alone. Both Tumult's rows and the mapping need it.

/** `stopProxy`, `stop-proxy` and `stop_proxy` all give `stop proxy`. */
export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();
}

const TUMULT_CLEANUPS = new Set([
  "start primary",
  "k6 stop",
  "jmeter stop",
  "reset tc",
  "resume process",
  "stop entropy drain",
  "restore clock",
  "delete network policy",
  "aws fis stop experiment",
  "azure chaos cancel",
  "stop proxy",
]);

const UNDOING =
  /^(?:unpause|uncordon|unblock|unfreeze|undo)\b|\b(?:dns|host|broker|blackhole) rollback$|^(?:clear|remove|reset) (?:[a-z]+ ){0,2}(?:faults?|toxics?|latency|chaos)$|^(?:disable|stop) chaos(?:monkey)?$/;

/** Whether the name leaves no doubt that the action undoes a fault. */
export function namesCleanup(action: string): boolean {
  const words = wordsOf(action);
  return TUMULT_CLEANUPS.has(words) || UNDOING.test(words);
}
