import { defineFlow, effect, saga } from "ringfence";

const bookFlight = async ({ city }: { city: string }) => ({ id: `to-${city}` });
const cancelFlight = async (_id: string, _key: string) => null;
const bookHotel = async () => ({ room: 12 });
const cancelHotel = async () => null;
const sendReceipt = async () => null;

// EXAMPLE

export default defineFlow({
  name: "example",
  calls: false,
  effects: { trip },
  machine: {
    initial: "booking",
    states: {
      booking: { invoke: { src: "trip", input: { city: "Lima" }, onDone: "done", onError: "done" } },
      done: { type: "final" },
    },
  },
});
