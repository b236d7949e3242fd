import { defineFlow, say, text, transferTo } from "ringfence";

const desk = process.env.REMINDER_DESK;
// With the type written out, a misspelt target is an error although there may be none.
const targets: { person?: string } = desk ? { person: desk } : {};

export default defineFlow({
  name: "reminder",
  title: "Maple Clinic",
  persona: "You remind people of their appointments at Maple Clinic. Be brief and friendly.",
  demo: { "To confirm": "yes, or 1", "To decline": "no, or 2" },
  inputs: { day: text(), time: text() },
  // A call that comes in has no inputs, so it gets a sample appointment.
  context: ({ call, input }) => ({
    opener:
      call.direction === "outbound" ? "This is Maple Clinic, with a reminder." : "This is Maple Clinic.",
    day: input.day ?? "Monday",
    time: input.time ?? "9 AM",
  }),
  targets,
  actions: {
    CONFIRM: { description: "They will come", phrases: ["yes", "confirm"], key: "1" },
    DECLINE: { description: "They cannot come", phrases: ["no", "decline"], key: "2" },
  },
  invariants: [{ in: "asking", on: "call.voicemail", leadsTo: ["leavingMessage"] }],
  machine: {
    on: { "call.voicemail": ".leavingMessage" },
    initial: "asking",
    states: {
      asking: {
        meta: {
          say: "{opener} Your appointment is on {day} at {time}. Can you come?",
          reveal: ["day", "time"],
        },
        on: { CONFIRM: "confirmed", DECLINE: desk ? "rebooking" : "declined" },
      },
      rebooking: {
        entry: desk ? transferTo("person") : [],
        meta: { say: "I will put you through to the desk, to find another time.", unused: !desk },
        on: {
          "call.transfer.answered": "handedOver",
          "call.transfer.busy": { target: "declined", actions: say("The desk is busy.") },
          "call.transfer.no_answer": { target: "declined", actions: say("Nobody is at the desk.") },
          "call.transfer.failed": { target: "declined", actions: say("I could not reach the desk.") },
        },
      },
      confirmed: { type: "final", meta: { say: "Thank you. We will see you then. Goodbye." } },
      declined: { type: "final", meta: { say: "Please call us to find another time. Goodbye." } },
      handedOver: { type: "final", meta: { unused: !desk } },
      // Anyone may play a message, so it leaves the appointment out.
      leavingMessage: {
        type: "final",
        meta: { say: "This is Maple Clinic, with a reminder. Please call us back. Goodbye." },
      },
    },
  },
});
