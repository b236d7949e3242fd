import { messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import type { Cancel } from "../../host/clock.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { reportOf } from "./inspection-events.ts";
import { InspectorLink } from "./inspector-link.ts";

/** Sends XState inspection events for each run that the runtime takes up from now on. */
export function inspect({ services }: Runtime, url: string): Cancel {
  const { clock, log } = services;
  const link = new InspectorLink(url, clock, log);
  const warned = new WeakSet<Flow>();
  services.onStep = (step) => {
    const { flow } = step;
    try {
      link.send(reportOf(step));
    } catch (error) {
      if (!warned.has(flow))
        log.warn({ flow: flow.name, error: messageOf(error) }, "A flow cannot be inspected.");
      warned.add(flow);
    }
  };
  return () => link.close();
}
