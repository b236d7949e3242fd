import type { Panel } from "../page-event.ts";
import type { MicrophoneStatus } from "../sound/microphone.ts";
import { byId } from "./elements.ts";

const ACTIVITIES = {
  ready: "Ready to call",
  asking: "Allow the microphone…",
  connecting: "Connecting…",
  listening: "Listening",
  hearing: "Hearing you",
  thinking: "Thinking",
  speaking: "Speaking",
  ended: "Call ended",
};
/** For each 20 ms frame: the meter rises at once and falls slowly, so that it does not flicker. */
const METER_FALL = 0.03;

export interface PhoneControls {
  callOrHangUp(): void;
  mute(muted: boolean): void;
  skipMicrophone(): void;
}

export function phonePanel(controls: PhoneControls): Panel {
  const card = byId("phone", HTMLElement);
  const activity = byId("activity", HTMLElement);
  const problem = byId("call-problem", HTMLElement);
  const call = byId("call", HTMLButtonElement);
  const mute = byId("mute", HTMLButtonElement);
  const skip = byId("skip-microphone", HTMLButtonElement);
  const meter = byId("level", HTMLMeterElement);

  // The second half of a double click would hang up the call that the first half placed.
  call.onclick = ({ detail }) => detail > 1 || controls.callOrHangUp();
  skip.onclick = controls.skipMicrophone;
  mute.onclick = () => {
    const muted = mute.getAttribute("aria-pressed") !== "true";
    mute.setAttribute("aria-pressed", String(muted));
    controls.mute(muted);
  };

  function show(now: keyof typeof ACTIVITIES): void {
    card.dataset.activity = now;
    activity.textContent = ACTIVITIES[now];
    const idle = now === "ready" || now === "ended";
    call.textContent = idle ? "Call" : "Hang up";
    call.classList.toggle("danger", !idle);
  }

  function showMicrophone(status: MicrophoneStatus): void {
    if (status.is === "asked_for") show("asking");
    else if (card.dataset.activity === "asking") show("connecting");
    if (document.activeElement === skip || document.activeElement === mute) call.focus();
    skip.hidden = status.is !== "asked_for";
    mute.disabled = status.is !== "on";
    mute.setAttribute("aria-pressed", "false");
    meter.value = 0;
    if (status.is === "off" && status.problem) {
      problem.textContent = `${status.problem} The keypad and typing work without it.`;
    }
  }

  return (event) => {
    if (event.type === "level") meter.value = Math.max(event.level, meter.value - METER_FALL);
    else if (event.type === "activity") show(event.activity);
    else if (event.type === "microphone") showMicrophone(event.status);
    else if (event.type === "ended") show("ended");
    else if (event.type === "dialling") {
      problem.textContent = "";
      show("connecting");
    } else if (event.type === "not_placed") {
      problem.textContent = event.signedOut ? "" : event.problem;
      show("ready");
    }
  };
}
