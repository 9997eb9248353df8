import type { ComponentChildren, VNode } from "preact";
import { useAction } from "../client/answer.ts";
import { Failure } from "./layout.tsx";

const KEEP_MS = 60_000;

interface Props {
  readonly name: string;
  readonly content: () => Promise<Blob>;
  readonly children: ComponentChildren;
}

/** A plain link could not carry the token. */
export function Download({ name, content, children }: Props): VNode {
  const { start, error, busy } = useAction();
  async function save(): Promise<void> {
    const href = URL.createObjectURL(await content());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  }
  return (
    <>
      <button type="button" aria-busy={busy} onClick={() => start(save)}>
        {children}
      </button>
      {error && <Failure error={error} retry={false} />}
    </>
  );
}
