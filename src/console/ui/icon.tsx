import type { ComponentProps, ReactNode } from "react";

/** Strokes on a grid of 16. */
const PATHS = {
  phone:
    "M3 2.5h2.4l1.1 3-1.4 1.2a8.5 8.5 0 0 0 4.2 4.2l1.2-1.4 3 1.1v2.4a1 1 0 0 1-1 1A11 11 0 0 1 2 3.5a1 1 0 0 1 1-1z",
  list: "M6 4h8M6 8h8M6 12h8M2.5 4h.01M2.5 8h.01M2.5 12h.01",
  inbox: "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.8h3L10.5 9H14",
  bars: "M3 13.5V9M8 13.5v-11M13 13.5V6",
  form: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  machine: "M2 2h5v4H2zM9 10h5v4H9zM4.5 6v6H9",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5L14 14",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  sun: "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  moon: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
  leave: "M6.5 2.5H3v11h3.5M7 8h7M11.5 5.5L14 8l-2.5 2.5",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  left: "M10 4L6 8l4 4",
  right: "M6 4l4 4-4 4",
  check: "M3 8.5l3.3 3.3L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5h.01",
  microphone: "M6 4a2 2 0 0 1 4 0v3.5a2 2 0 0 1-4 0zM3.5 7.5a4.5 4.5 0 0 0 9 0M8 12v2",
  fork: "M4.5 2v12M4.5 10c0-3.5 7-1.5 7-6.5M9.5 4.5l2-2 2 2",
  download: "M8 2.5v8M5 7.5l3 3 3-3M3 13.5h10",
  copy: "M5.5 5.5h8v8h-8zM3 10.5h-.5v-8h8V3",
  bin: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  clock: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3.2l2 1.3",
  shield: "M8 1.8l5 1.9V8c0 3-2.2 5.2-5 6.2C5.2 13.2 3 11 3 8V3.7zM5.8 8l1.6 1.6 2.8-3",
  play: "M5 3l8 5-8 5z",
  chat: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  label,
  ...button
}: { icon: IconName; label: string } & ComponentProps<"button">): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}
