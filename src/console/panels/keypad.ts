import type { Panel } from "../page-event.ts";
import { byId, element } from "./elements.ts";
import { moveFocusToTranscript } from "./transcript.ts";

const SPOKEN_NAMES: Record<string, string> = { "*": "Star", "#": "Hash" };
const FLASH_MS = 200;

export function keypadPanel(press: (digit: string) => void): Panel {
  const keypad = byId("keypad", HTMLFieldSetElement);
  const keys = new Map<string, HTMLButtonElement>();
  let secret = false;

  for (const digit of "123456789*0#") {
    const key = element("button", "", digit);
    key.type = "button";
    key.setAttribute("aria-label", SPOKEN_NAMES[digit] ?? digit);
    key.onclick = () => press(digit);
    keys.set(digit, key);
  }
  keypad.append(...keys.values());

  document.addEventListener("keydown", (event) => {
    const key = keys.get(event.key);
    // Some layouts need AltGr for #, and Windows reports that as Ctrl with Alt.
    const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    if (!key || keypad.disabled || shortcut || event.repeat || event.target instanceof HTMLInputElement)
      return;
    event.preventDefault();
    press(event.key);
    // Lighting the key would spell a secret out to anyone who can see the screen.
    (secret ? keypad : key).animate({ opacity: [0.35, 1] }, FLASH_MS);
  });

  return (event) => {
    if (event.type === "state") secret = event.secret;
    else if (event.type === "started") keypad.disabled = false;
    else if (event.type === "ended") {
      if (keypad.contains(document.activeElement)) moveFocusToTranscript();
      keypad.disabled = true;
    }
  };
}
