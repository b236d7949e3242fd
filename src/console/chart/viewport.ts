import { type PointerEvent, type RefObject, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Rectangle } from "../../chart/layout.ts";

/** Below this the names are too small to read, so a large chart starts cropped. */
const READABLE = 0.86;
const LEAST = 0.1;
const MOST = 2;
const MARGIN = 56;

type Size = Pick<Rectangle, "width" | "height">;

export interface Viewport {
  ref: RefObject<HTMLDivElement | null>;
  scale: number;
  /** All of the chart is in view. */
  whole: boolean;
  zoom(factor: number): void;
  toggleWhole(): void;
  drag(event: PointerEvent<HTMLDivElement>): void;
}

function bringIntoView(pane: HTMLElement, target: Rectangle, scale: number, behavior: ScrollBehavior): void {
  const drawing = pane.firstElementChild?.getBoundingClientRect();
  if (!drawing) return;
  const frame = pane.getBoundingClientRect();
  const along = (start: number, length: number, room: number): number => {
    if (start >= MARGIN && start + length <= room - MARGIN) return 0;
    return length > room ? start : start + length / 2 - room / 2;
  };
  pane.scrollBy({
    left: along(drawing.x - frame.x + target.x * scale, target.width * scale, pane.clientWidth),
    top: along(drawing.y - frame.y + target.y * scale, target.height * scale, pane.clientHeight),
    behavior,
  });
}

/** Zooms a drawing in a pane that the browser scrolls, so that keys, wheels and fingers all work as usual. */
export function useViewport(drawing: Size, target: Rectangle | undefined): Viewport {
  const ref = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState<Size>({ width: 0, height: 0 });
  const [chosen, setChosen] = useState<number | "whole">();
  const fit = Math.max(
    LEAST,
    Math.min(1.1, (room.width - 16) / drawing.width, (room.height - 16) / drawing.height),
  );
  const scale = chosen === "whole" ? fit : (chosen ?? Math.max(fit, READABLE));
  const middle = useRef<{ x: number; y: number }>(undefined);
  const settledAt = useRef<number>(undefined);

  function zoom(factor: number): void {
    const pane = ref.current;
    if (!pane) return;
    middle.current = {
      x: (pane.scrollLeft + pane.clientWidth / 2) / pane.scrollWidth,
      y: (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight,
    };
    setChosen(Math.min(MOST, Math.max(LEAST, scale * factor)));
  }

  useLayoutEffect(() => {
    const pane = ref.current;
    if (!pane) return;
    const observer = new ResizeObserver(() =>
      setRoom({ width: pane.offsetWidth, height: pane.offsetHeight }),
    );
    observer.observe(pane);
    return () => observer.disconnect();
  }, []);

  // React's own wheel listener is passive, and could not stop the whole page from zooming.
  useEffect(() => {
    const pane = ref.current;
    const onWheel = (event: WheelEvent): void => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150));
    };
    pane?.addEventListener("wheel", onWheel, { passive: false });
    return () => pane?.removeEventListener("wheel", onWheel);
  });

  useLayoutEffect(() => {
    const pane = ref.current;
    if (!pane || room.width === 0) return;
    const { x, y } = middle.current ?? {};
    const glides = settledAt.current === scale && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (x !== undefined && y !== undefined)
      pane.scrollTo(
        x * pane.scrollWidth - pane.clientWidth / 2,
        y * pane.scrollHeight - pane.clientHeight / 2,
      );
    else if (target) bringIntoView(pane, target, scale, glides ? "smooth" : "instant");
    middle.current = undefined;
    settledAt.current = scale;
  }, [target, scale, room]);

  return {
    ref,
    scale,
    whole: chosen === "whole",
    zoom,
    toggleWhole: () => setChosen(chosen === "whole" ? undefined : "whole"),
    drag({ currentTarget, target, pointerType, buttons, movementX, movementY }) {
      // On the pane itself the pointer is at a scroll bar.
      if (pointerType === "mouse" && buttons === 1 && target !== currentTarget)
        currentTarget.scrollBy(-movementX, -movementY);
    },
  };
}
