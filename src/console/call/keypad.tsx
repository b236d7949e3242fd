import { type ReactNode, useEffect, useRef } from "react";
import { line } from "./current-call.ts";

const KEYS = [..."123456789*0#"];
const SPOKEN_NAMES: Record<string, string> = { "*": "Star", "#": "Hash" };
const FLASH_MS = 200;

export function Keypad({ open, secret }: { open: boolean; secret: boolean }): ReactNode {
  const keypad = useRef<HTMLFieldSetElement>(null);

  useEffect(() => {
    if (!open) return;
    const onKey = (event: KeyboardEvent): void => {
      // Some layouts need AltGr for #, and Windows reports that as Ctrl with Alt.
      const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
      const typing = event.target instanceof Element && event.target.matches(".typing input");
      if (!KEYS.includes(event.key) || shortcut || event.repeat || typing) return;
      event.preventDefault();
      line()?.press(event.key);
      // Lighting the key would spell a secret out to anyone who can see the screen.
      const lit = secret ? keypad.current : keypad.current?.children[KEYS.indexOf(event.key)];
      lit?.animate({ opacity: [0.35, 1] }, FLASH_MS);
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [open, secret]);

  return (
    <fieldset
      ref={keypad}
      className="keypad"
      aria-label="Keypad"
      title="Your keyboard works too. # ends an entry."
      disabled={!open}
    >
      {KEYS.map((key) => (
        <button key={key} type="button" aria-label={SPOKEN_NAMES[key]} onClick={() => line()?.press(key)}>
          {key}
        </button>
      ))}
    </fieldset>
  );
}
