import type { CallDetails, RemoteControl } from "../call/carrier.ts";
import type { Carrier } from "./carrier.ts";

/** Reaches each call through its own carrier. One whose carrier is not set up here is left alone. */
export function remoteControl(carriers: readonly Carrier[]): RemoteControl {
  const of = ({ carrier }: CallDetails): RemoteControl | undefined =>
    carriers.find(({ name }) => name === carrier)?.remote;
  return {
    hangUp: async (call) => of(call)?.hangUp(call),
    enquire: async (call) => of(call)?.enquire(call) ?? "out_of_reach",
    recall: async (call, dialId, serial) => of(call)?.recall(call, dialId, serial),
  };
}
