import "./call.css";
import "./phone.css";
import "./conversation.css";
import "./inspector.css";
import type { ReactNode } from "react";
import type { Catalog } from "../../api/catalog.ts";
import { useCatalog } from "../app/queries.ts";
import { hrefOf, type Route } from "../app/route.ts";
import { useStore } from "../app/store.ts";
import { Notice } from "../ui/notice.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { isUp, NO_CALL } from "./call-state.ts";
import { Conversation } from "./conversation.tsx";
import { callState } from "./current-call.ts";
import { Machine } from "./machine.tsx";
import { ModelView } from "./model-view.tsx";
import { Phone } from "./phone.tsx";
import { Reloading } from "./reloading.tsx";
import { ToolCalls } from "./tool-calls.tsx";

export function CallPage({ route }: { route: Route }): ReactNode {
  const catalog = useCatalog({ watching: true });
  // A flow that has just been published is not in the list that was last fetched.
  const unknown = route.subject && !catalog.data?.flows.some(({ name }) => name === route.subject);
  if (unknown && !catalog.isFetchedAfterMount) return <Loading what="the flows" />;
  return (
    <Loaded query={catalog} what="the flows">
      {(it) => <Calling catalog={it} asked={route.subject} />}
    </Loaded>
  );
}

function Calling({ catalog, asked }: { catalog: Catalog; asked: string | undefined }): ReactNode {
  const flows = catalog.flows.filter(({ calls }) => calls);
  const last = useStore(callState);
  const calling = isUp(last) ? last.dialled?.flow : undefined;
  const name = calling?.name ?? asked ?? last.dialled?.flow.name ?? flows[0]?.name;
  const flow = flows.find((it) => it.name === name) ?? calling;
  const callless = catalog.flows.find((it) => !it.calls && (name === undefined || it.name === name));
  if (!flow && callless)
    return (
      <Empty icon="machine" title={`${callless.name} takes no calls`} level={1}>
        Start it with <code>ringfence run</code>, and follow it in{" "}
        <a href={hrefOf("runs", undefined, { flow: callless.name })}>its runs</a>.
      </Empty>
    );
  if (!flow)
    return (
      <Empty icon="search" title={`This server has no flow named ${name}`} level={1}>
        Name it to <code>ringfence serve</code>, or{" "}
        <a href={hrefOf("call", flows[0]?.name)}>choose another</a>.
      </Empty>
    );
  const call = last.dialled?.flow.name === name ? last : NO_CALL;
  // The states of a call that is over may be gone from a flow that has been edited since.
  const onChart = calling || call.dialled?.flow.revision === flow.revision ? call : NO_CALL;
  return (
    <div className="call-page">
      <div className="column">
        <Phone call={call} flow={calling ?? flow} flows={flows} />
        <Conversation call={call} usualVoice={catalog.voice} />
      </div>
      <div className="column">
        <Notice>{calling && asked && asked !== name && `Hang up to call ${asked}.`}</Notice>
        <Reloading flow={flow} calling={calling} />
        <Machine call={onChart} flow={calling ?? flow} />
      </div>
      <div className="column inspector">
        <ModelView key={call.runId} briefings={call.briefings} />
        <ToolCalls call={call} />
      </div>
    </div>
  );
}

/** For the link to this page, as a call goes on behind the others. */
export function CallBadge(): ReactNode {
  if (!isUp(useStore(callState))) return null;
  return (
    <span className="tag good">
      <span className="pulse" />
      live
    </span>
  );
}
