import { namesCleanup, wordsOf } from "../model/action-names.ts";

/** Functions of Chaos Toolkit's extensions that undo a fault, where the name alone would leave a doubt. */
const EXTENSION_CLEANUPS: readonly (readonly [plugin: RegExp, action: RegExp])[] = [
  [/^chaostoxi\b/, /^(?:delete toxic|enable proxy|reset)$/],
  [/^chaosk8s\b/, /^remove (?:deny all (?:in|e)gress|allow dns access|network policy)$/],
  [/^chaosk8s\.chaosmesh\b/, /^delete /],
  [/^chaosaws\b/, /^(?:stop experiments?|resume processes|recover az|restore availability zone.*)$/],
  [/^chaosgcp\b/, /^remove fault injection/],
];

/** Whether a plugin's action undoes a fault, and so is neither a fault nor a gap in coverage. */
export function isCleanupAction(plugin: string, action: string): boolean {
  const words = wordsOf(action);
  return namesCleanup(action) || EXTENSION_CLEANUPS.some(([from, name]) => from.test(plugin) && name.test(words));
}

/** Whether an action starts something that may have been stopped. That is clean-up only after a fault on the same service. */
export function startsService(action: string): boolean {
  return /^(?:start|resume) (?:webapp|instances?|machines?|vmss|containers?|nodes?|service|server)$/.test(
    wordsOf(action),
  );
}
