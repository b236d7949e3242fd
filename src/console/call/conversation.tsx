import { type ReactNode, useEffect } from "react";
import { hrefOf } from "../app/route.ts";
import { Card } from "../ui/card.tsx";
import { exactText } from "../ui/exact-text.ts";
import { Feed } from "../ui/feed.tsx";
import { duration } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Empty } from "../ui/states.tsx";
import { type CallState, isAnswered, isUp, type Turn } from "./call-state.ts";
import { Keypad } from "./keypad.tsx";
import { TypedTurn } from "./typed-turn.tsx";

const VOICES: Record<string, string> = { local: "local engine", openai: "OpenAI Realtime API" };
const CALLER_DID = { speech: "You said", text: "You typed", keypad: "You keyed" };
const ENDINGS: Record<string, string> = {
  flow_finished: "The flow reached its end.",
  flow_hung_up: "The flow hung up. Its run may go on without you.",
  caller_hung_up: "You hung up.",
  cancelled: "You asked to stop.",
  transfer_failed: "The flow tried to transfer you, which works only on a phone call.",
  playback_unproven: "This browser did not confirm that it had played a required text.",
  silence: "The agent heard nothing for too long. If you were speaking, check the microphone.",
  time_limit: "It reached the time limit for one call.",
  cost_limit: "It reached MAX_CALL_COST.",
  step_limit: "It reached MAX_CALL_STEPS.",
  max_calls: "The server is at MAX_CALLS. Try again when a call has ended.",
  run_parked: "The flow hit a fault, so its run is parked for an operator. The run's last step says why.",
  server_error: "The server hit an error. Its log says why.",
  server_stopped: "The server was stopped.",
  stream_lost: "The connection to the server was lost.",
  not_answered: "The server did not pick up. It may be stopping, or a proxy may be blocking WebSockets.",
  playback_stalled: "This browser stopped playing sound.",
};

const FORK_PARKED =
  "The fork is parked. With effects off, that happens at any effect that the first run did not ask for with the same input. Its last step says why.";

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

function Said({ turn: { from, via, text, delay } }: { turn: Turn }): ReactNode {
  return (
    <div className={`turn ${from}`}>
      <p className="aside">
        <span className="who">{from === "agent" ? "Agent" : CALLER_DID[via]}</span>
        {delay && (
          <span className="delay" title="From the end of your turn to the first sound of the answer">
            {" · "}after {duration(delay.ms)}
            {delay.pauseMs ? `, plus a ${duration(delay.pauseMs)} pause` : ""}
          </span>
        )}
      </p>
      <p className="words" dir="auto">
        {exactText(text)}
      </p>
    </div>
  );
}

export function Conversation({ call, usualVoice }: { call: CallState; usualVoice: string }): ReactNode {
  const { turns, delays, ending, runId } = call;
  const { name = usualVoice, problem, again } = call.voice ?? {};
  const voice = VOICES[name] ?? name;
  const advice = name === "local" ? " The local voice likes short answers. Headphones help." : "";
  const open = isAnswered(call);
  const secret = open && call.view?.secret === true;

  // A control that is disabled drops the focus. On the call button, a stray Enter would dial again.
  useEffect(() => {
    const focused = document.activeElement;
    if (ending && focused?.matches("body, :disabled"))
      document.getElementById("transcript")?.focus({ preventScroll: true });
  }, [ending]);

  const aside = (
    <p className="aside">
      {voice}
      {delays.length > 0 && ` · median ${duration(median(delays))}`}
    </p>
  );
  return (
    <Card title="Conversation" aside={aside} className="conversation">
      <Feed id="transcript" label="Transcript" announced>
        {turns.map((turn) => (
          <Said key={turn.id} turn={turn} />
        ))}
        {turns.length === 0 && !ending && (
          <Empty icon="chat" title={isUp(call) ? "Waiting for the first words" : "Press Call, then talk"}>
            You can also type or use the keypad.
            {advice}
          </Empty>
        )}
        {ending && (
          <div className="ending">
            <p id="ending">
              <strong>Call ended. </strong>
              {ending === "run_parked" && call.dialled?.fork?.effects === false
                ? FORK_PARKED
                : (ENDINGS[ending] ?? ending)}
            </p>
            {runId && <a href={hrefOf("runs", runId)}>Open this run</a>}
          </div>
        )}
      </Feed>
      <div className="answering">
        <Notice id="voice-problem">
          {problem &&
            `The server ${again ? "reconnected to" : "fell back to"} the ${voice}. ${problem}${advice}`}
        </Notice>
        <Notice id="secret-notice">
          {secret && "This answer is a secret. Do not say it: use the keypad."}
        </Notice>
        <TypedTurn open={open} secret={secret} />
        <Keypad open={open} secret={secret} />
      </div>
    </Card>
  );
}
