import { type ReactNode, useEffect, useRef, useState } from "react";
import type { CatalogFlow } from "../../api/catalog.ts";
import { useMay } from "../app/me.ts";
import { go, hrefOf } from "../app/route.ts";
import { useStore } from "../app/store.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { type Activity, type CallState, isUp } from "./call-state.ts";
import { dial, line, microphoneLevel } from "./current-call.ts";

const ACTIVITIES: Record<Activity, string> = {
  ready: "Ready to call",
  asking: "Allow the microphone…",
  connecting: "Connecting…",
  listening: "Listening",
  hearing: "Hearing you",
  thinking: "Thinking",
  speaking: "Speaking",
  ended: "Call ended",
};

function Level(): ReactNode {
  return <meter aria-label="Microphone level" value={useStore(microphoneLevel)} />;
}

export function Phone({
  call,
  flow,
  flows,
}: {
  call: CallState;
  flow: CatalogFlow;
  flows: CatalogFlow[];
}): ReactNode {
  const allowed = useMay("administer");
  const [record, setRecord] = useState(call.dialled?.record ?? false);
  const button = useRef<HTMLButtonElement>(null);
  const up = isUp(call);
  const { fork } = call.dialled ?? {};

  // The buttons that go with the microphone come and go, and may take the focus with them.
  const before = useRef(call.microphone);
  useEffect(() => {
    if (before.current !== call.microphone && document.activeElement === document.body)
      button.current?.focus();
    before.current = call.microphone;
  }, [call.microphone]);

  return (
    <section className="card phone" aria-labelledby="flow-title" data-activity={call.activity}>
      <div className="callee">
        <span className="orb" aria-hidden="true">
          <i />
          <i />
          <i />
          <i />
          <i />
        </span>
        <div>
          <h1 id="flow-title">{flow.title}</h1>
          <p id="activity">{ACTIVITIES[call.activity]}</p>
        </div>
        <button
          ref={button}
          type="button"
          className={up ? "danger" : "primary"}
          disabled={!allowed}
          onClick={({ detail }) => {
            // The second half of a double click would hang up the call that the first half placed.
            if (detail > 1) return;
            if (up) line()?.hangUp();
            else dial({ flow, record });
          }}
        >
          <Icon name="phone" />
          {up ? "Hang up" : "Call"}
        </button>
      </div>
      <div className="phone-options">
        {!up ? (
          <>
            <select
              aria-label="Flow"
              value={flow.name}
              onChange={({ target }) => go(hrefOf("call", target.value))}
            >
              {flows.map(({ name, version }) => (
                <option key={name} value={name}>
                  {name}, version {version}
                </option>
              ))}
            </select>
            <label className="tick" title="Both sides are stored with the run. Secrets are silenced.">
              <input type="checkbox" checked={record} onChange={({ target }) => setRecord(target.checked)} />
              Record
            </label>
          </>
        ) : call.microphone === "asked_for" ? (
          <button type="button" onClick={() => line()?.skipMicrophone()}>
            Call without the microphone
          </button>
        ) : (
          <>
            {call.microphone === "on" && (
              <>
                <button type="button" aria-pressed={call.muted} onClick={() => line()?.mute(!call.muted)}>
                  <Icon name="microphone" />
                  Mute
                </button>
                <Level />
              </>
            )}
            {call.dialled?.record && (
              <span className="tag bad">
                <span className="pulse" />
                Recording
              </span>
            )}
          </>
        )}
      </div>
      {fork && (
        <p className="aside">
          A fork of{" "}
          <a href={hrefOf("runs", fork.runId, { step: fork.seq })}>
            run {fork.runId.slice(0, 8)}, step {fork.seq}
          </a>
          , with effects {fork.effects ? "on" : "off"}.
        </p>
      )}
      <Notice tone="bad">
        {call.forkId && !call.runId && !up && (
          <>
            <a href={hrefOf("runs", call.forkId)}>The fork</a> was made, although no call reached it.
            {fork?.effects && " Its effects may have run, so look at it before you fork again."}
          </>
        )}
      </Notice>
      <Notice>{allowed ? call.problem : "Placing a call needs the right to administer."}</Notice>
      {Object.keys(flow.demo).length > 0 && (
        <dl id="demo" className="demo">
          {Object.entries(flow.demo).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
