import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../src/base/errors.ts";
import type { StoreStatus } from "../../src/server/explorer/api.ts";
import { fetchStatus } from "./api.ts";

const POLL_MS = 2000;
const REFRESH = "refresh";

interface Watched {
  readonly status?: StoreStatus;
  readonly warning?: string;
  readonly revision: number;
}

/** Has the page ask all its questions again. */
export function refreshAnswers(): void {
  dispatchEvent(new Event(REFRESH));
}

/** The revision grows when the store has changed, and each hour, in which a pass may have gone stale. */
export function useStore(isBusy: { readonly current: boolean }): Watched {
  const [watched, setWatched] = useState<Watched>({ revision: 0 });
  useEffect(() => {
    let seen = "";
    async function look(): Promise<void> {
      try {
        const status = await fetchStatus();
        const now = JSON.stringify([status, new Date().getUTCHours()]);
        const step = now === seen ? 0 : 1;
        seen = now;
        setWatched(({ revision }) => ({ status, warning: status.notice, revision: revision + step }));
      } catch (error) {
        const warning = `${messageOf(error)}${seen && " What is shown may be out of date."}`;
        setWatched((before) => ({ ...before, warning }));
      }
    }
    async function poll(): Promise<void> {
      // A slow answer gets to arrive, however often the store is written.
      if (!seen || !(document.hidden || isBusy.current)) await look();
      setTimeout(poll, POLL_MS);
    }
    addEventListener(REFRESH, () => setWatched((before) => ({ ...before, revision: before.revision + 1 })));
    void poll();
  }, [isBusy]);
  return watched;
}
