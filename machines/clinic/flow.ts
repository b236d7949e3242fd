import { date, defineFlow, form, lookup, offer, personName, request, say } from "ringfence";
import { assign } from "xstate";
import {
  appointments,
  book,
  cancel,
  day,
  findPatient,
  freeSlots,
  move,
  service,
  TIME_ZONE,
  time,
} from "./diary.ts";
import { es } from "./es.ts";
import { migrations } from "./tables.ts";

const patient = form({
  description: "The caller gave their name or their date of birth",
  fields: { name: personName({ keypad: true }), birthDate: date({ when: "past", label: "date of birth" }) },
  ask: { name: "May I have your full name?", birthDate: "And your date of birth?" },
});

const slot = offer(freeSlots, {
  label: "time",
  say: "{day:date} at {time:time}",
  short: "{time:time}",
  none: "We have nothing free on that day.",
});

const appointment = offer(appointments, {
  say: "your {service:translated} on {day:date} at {time:time}",
  none: "You have no appointments coming up.",
});

const askWhen = { day: "Which day would suit you?", slot: "On {day} I have {offers}. Which suits you?" };
const askWhich = { appointment: "Is it {offers}?" };

const requests = {
  book: request({
    label: "book an appointment",
    phrases: ["book", "schedule", "make an appointment", "want an appointment", "need an appointment"],
    fields: { service, day, time, slot },
    ask: { service: "Is it for a check-up, a vaccination or a blood test?", ...askWhen },
    readBack: "I will book your {service} for {slot}.",
    write: book,
    done: "Your {service} is booked for {slot}.",
  }),
  move: request({
    label: "move an appointment",
    phrases: ["move", "reschedule"],
    fields: { appointment, day, time, slot },
    ask: { ...askWhich, ...askWhen },
    readBack: "I will move {appointment} to {slot}.",
    write: move,
    done: "I have moved it to {slot}.",
  }),
  cancel: request({
    label: "cancel an appointment",
    phrases: ["cancel my", "cancel the", "cancellation"],
    fields: { appointment },
    ask: askWhich,
    readBack: "I will cancel {appointment}.",
    write: cancel,
    done: "I have cancelled {appointment}.",
  }),
};

export default defineFlow({
  name: "clinic",
  title: "Birch Street Clinic",
  persona: "You answer the phone for Birch Street Clinic. Be warm and brief, and give no medical advice.",
  demo: { Name: "My name is Jane Doe", "Date of birth": "March 4, 1985" },
  timeZone: TIME_ZONE,
  translations: { es },
  migrations,
  targets: process.env.CLINIC_DESK ? { person: process.env.CLINIC_DESK } : {},
  context: { patientId: "", wrongTries: 0 },
  identity: ({ patientId }) => patientId,
  forms: { patient },
  requests,
  effects: { findPatient },
  tools: { appointments },
  asides: {
    openingHours: lookup({
      description: "When the clinic is open",
      phrases: ["hours", "open", "close"],
      run: () => "We are open Monday to Friday, from 9:00 AM to 5:00 PM.",
    }),
  },
  invariants: [
    { in: "serving", requires: ["patientId"] },
    { name: "no fourth try", in: "checking", requires: ({ context }) => context.wrongTries < 3 },
  ],
  machine: {
    entry: say("Welcome to Birch Street Clinic. To use the keypad, press star. Para español, oprima ocho."),
    initial: "identifying",
    states: {
      identifying: { meta: { form: "patient", hold: ["book", "move", "cancel"] }, onDone: "checking" },
      checking: {
        meta: { hold: ["book", "move", "cancel"] },
        invoke: {
          src: "findPatient",
          input: ({ context }) => patient.filled(context.patient),
          onDone: [
            {
              guard: ({ event }) => event.output !== "",
              target: "serving",
              actions: assign({ patientId: ({ event }) => event.output }),
            },
            { guard: ({ context }) => context.wrongTries === 2, target: "unknown" },
            {
              target: "identifying",
              actions: [
                assign({ patient: {}, wrongTries: ({ context }) => context.wrongTries + 1 }),
                say("I cannot find that name with that date of birth."),
              ],
            },
          ],
          onError: "unknown",
        },
      },
      serving: { meta: { agenda: true, tools: ["appointments"] }, onDone: "done" },
      unknown: {
        type: "final",
        meta: { say: "Sorry, I cannot find your record. Please visit our front desk. Goodbye." },
      },
      done: { type: "final", meta: { say: "Thank you for calling. Goodbye." } },
    },
  },
});
