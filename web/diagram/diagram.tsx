import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "../../src/present/layout.ts";
import { Drawing, type Picture } from "./drawing.ts";

const DARK = matchMedia("(prefers-color-scheme: dark)");
const MOVES: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: 80, y: 0 },
  ArrowRight: { x: -80, y: 0 },
  ArrowUp: { x: 0, y: 80 },
  ArrowDown: { x: 0, y: -80 },
};

interface Props {
  readonly label: string;
  readonly picture: Picture;
  readonly onChoose: (chosen: Picture["chosen"]) => void;
  readonly legend: ComponentChildren;
}

/** A canvas is closed to the keyboard, so a view lists the same things beside it. */
export function Diagram({ label, picture, onChoose, legend }: Props): VNode {
  const canvas = useRef<HTMLDivElement>(null);
  const drawing = useRef<Drawing>(null);
  const choose = useRef(onChoose);
  choose.current = onChoose;

  useLayoutEffect(() => {
    if (!canvas.current) return;
    const own = new Drawing(canvas.current, (chosen) => choose.current(chosen));
    const restyle = (): void => own.restyle();
    const resizes = new ResizeObserver(() => own.frame());
    drawing.current = own;
    resizes.observe(canvas.current);
    DARK.addEventListener("change", restyle);
    return () => {
      DARK.removeEventListener("change", restyle);
      resizes.disconnect();
      own.close();
    };
  }, []);
  useLayoutEffect(() => drawing.current?.draw(picture), [picture]);

  function moveByKey(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    drawing.current?.move(move);
  }

  return (
    <div class="diagram">
      <div
        ref={canvas}
        class="canvas"
        role="img"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the focus so that the arrow keys can move it.
        tabIndex={0}
        aria-label={`${label}. The arrow keys move it.`}
        onKeyDown={moveByKey}
      />
      <div class="legend">{legend}</div>
      <div class="controls">
        <button type="button" aria-label="Zoom in" onClick={() => drawing.current?.zoom(1.4)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => drawing.current?.zoom(1 / 1.4)}>
          −
        </button>
        <button type="button" onClick={() => drawing.current?.fit()}>
          Fit all
        </button>
      </div>
    </div>
  );
}
