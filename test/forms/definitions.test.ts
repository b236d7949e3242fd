import {
  digits,
  form,
  integer,
  lookup,
  offer,
  optional,
  record,
  request,
  secret,
  setLanguage,
} from "ringfence";
import { expect, test } from "vitest";
import { agendaFlow, city, dine, flight, flights, fly, formFlow } from "./counter.ts";

const fields = { city, guests: integer({ min: 1, max: 8 }) };
const withForm = (more) => () => formFlow({ fields, ...more });
const withFlow = (more) => () => formFlow({ fields }, more);
const withState = (asking) => withFlow({ asking });
const withRequest = (more) => () => agendaFlow({ dine: request({ ...dine.request, ...more }) });
const twoForms = { order: form({ fields }), other: form({ fields }) };
const regions = {
  type: "parallel",
  states: { a: { meta: { form: "order" } }, b: { meta: { form: "other" } } },
};
const byGuests = lookup({ description: "Tables", params: { guests: fields.guests }, run: () => [] });

test.each([
  ["forms.order: must come from form()", withFlow({ forms: { order: { fields } } })],
  ["forms.order: must come from form()", withFlow({ forms: { order: dine } })],
  ["requests.dine: must come from request()", () => agendaFlow({ dine: form({ fields }) })],
  ["it is named like book or newPatient", withFlow({ forms: { ORDER: form({ fields }) } })],
  ["forms.order.fields: must be an object", withForm({ fields: undefined })],
  ["forms.order: it needs a field", withForm({ fields: {} })],
  ["forms.order.fields.id: must be a value type", withForm({ fields: { id: digits } })],
  ['Unrecognized key: "asks"', withForm({ asks: {} })],
  ["fields.pin: a secret needs an action", withForm({ fields: { pin: secret(digits(4)) } })],
  ['forms use the name "first" themselves', withForm({ fields: { first: city } })],
  ['state asking: "next" is the name of a state that forms need', withForm({ fields: { next: city } })],
  ['"town" is not a field. There are: city, guests.', withForm({ ask: { town: "Where?" } })],
  ['"town" is not a field', withForm({ confirm: ["town"] })],
  ['"town" is not a field', withForm({ check: { town: () => false } })],
  ["forms.order.among.city: must be a function", withForm({ among: { city: ["Rome"] } })],
  [
    "fields.city: it depends on guests, which must be a field before it",
    withForm({ dependsOn: { city: ["guests"] } }),
  ],
  ["fields.city: it depends on city", withForm({ dependsOn: { city: ["city"] } })],
  ["fields.city: {guests} is not a question field", withForm({ ask: { city: "Where are {guests} going?" } })],

  ["offer() takes a lookup()", () => offer(flights)],
  ['offer() has no option "expires"', () => offer(flights, { say: "{name}", expires: 5000 })],
  ["expiresMs must be 1000 or more", () => offer(flights, { say: "{name}", expiresMs: 60 })],
  ["offer(): {price:dollars} has an unknown format", () => offer(flights, { say: "{price:dollars}" })],
  [
    "fields.flight: it depends on city, which must be a field before it",
    withForm({ fields: { flight, city } }),
  ],
  [
    "its look-up needs city, which is an optional field",
    withForm({ fields: { city: optional(city), flight } }),
  ],
  ["it can have no among", withForm({ fields: { city, flight }, among: { flight: () => [] } })],
  ["an offer must be a field of its own", withForm({ fields: { trip: record({ city, flight }) } })],
  ["Only a form or a request can look offers up", withFlow({ actions: { PICK: { params: { flight } } } })],
  [
    'Take "offer.expired" in the states that follow',
    () => formFlow({ fields: { city, flight } }, { states: { ready: {} } }),
  ],
  [
    "askIn: flight is an offer",
    () => formFlow({ fields: { city, flight } }, { asking: { meta: { askIn: { flight: "ready" } } } }),
  ],

  ["requests.dine.done: Invalid input", withRequest({ done: undefined })],
  ["requests.dine.write: wrap it in effect()", withRequest({ write: () => null })],
  ["readBack: it leaves out {room}", withRequest({ readBack: "A table for {guests}." })],
  ["readBack: it leaves out {room}", withRequest({ readBack: "A table for {guests}.", confirm: ["room"] })],
  [
    "readBack: it leaves out {guests}",
    withRequest({
      fields: { guests: fields.guests, table: offer(byGuests, { say: "{name}" }) },
      readBack: "{table}",
    }),
  ],
  ["readBack: {day} is not a request field", withRequest({ readBack: "{guests} {room} {day}" })],
  ["done: {output} is not a request field", withRequest({ done: "It is {output}." })],
  [
    'two fields are labelled "guests"',
    withRequest({ fields: { ...dine.request.fields, room: digits(2, { label: "guests" }) } }),
  ],
  ['"idle" is the name of a state that forms need', () => agendaFlow({ idle: dine })],
  ["Two effects are named dine", () => agendaFlow({ dine }, { effects: { dine: dine.request.write } })],
  ["requests: no state serves them", withFlow({ requests: { dine } })],
  ["it has an agenda, and the flow has no requests", () => agendaFlow({})],

  ["Two actions are named ORDER", withFlow({ actions: { ORDER: {} } })],
  ['the context field "forms"', withFlow({ context: { forms: [] } })],
  ["The form order keeps its values in the context field of that name", withFlow({ context: { order: "" } })],
  ["forms.other: no state asks for it", withFlow({ forms: twoForms })],
  ['state asking: "ordr" is not a form. There are: order.', withState({ meta: { form: "ordr" } })],
  ['"ordr" is not a form or a request', withState({ meta: { hold: ["ordr"] } })],
  ["it needs an onDone", withState({ onDone: undefined })],
  ["it needs an onDone", withState({ onDone: { actions: [] } })],
  ["can have no states, type or second form", withState({ initial: "a", states: { a: {} } })],
  ["machine: a form or an agenda fills its state", withFlow({ machine: { meta: { form: "order" } } })],
  ["it can have no say or prompt", withState({ meta: { say: "Hello." } })],
  ['it takes ORDER itself, so leave that out of its "on"', withState({ on: { ORDER: "ready" } })],
  ["it takes FLY itself", () => agendaFlow({ fly }, { serving: { on: { FLY: "door" } } })],
  [
    'askIn: "town" is not a state beside it. There are: ready.',
    withState({ meta: { askIn: { city: "town" } } }),
  ],
  ['askIn: "asking" is not a state beside it', withState({ meta: { askIn: { city: "asking" } } })],
  ['"town" is not a field of its form', withState({ meta: { askIn: { town: "ready" } } })],
  [
    'state ready: "town" is not a field of order',
    withFlow({ states: { ready: { meta: { say: "To {order.town}." } } } }),
  ],
  [
    "state both.a: both.b asks in a parallel region",
    withFlow({ forms: twoForms, states: { both: regions } }),
  ],
  [
    "the deep history back would come back",
    withFlow({ states: { back: { type: "history", history: "deep" } } }),
  ],
  ["ready leads to a state inside it", withFlow({ states: { ready: { on: { ORDER: "asking.city" } } } })],

  [
    "lines.askField: {name} is not a line field. The line has: label.",
    withFlow({ lines: { askField: "Your {name}?" } }),
  ],
  ["translations: must be listed by language", withFlow({ translations: { fr: {} } })],
  ["translations.en: the flow is written in that language already", withFlow({ translations: { en: {} } })],
  [
    "must have the fields of the text that it translates: city",
    withFlow({ translations: { es: { "To {city}": "A {ciudad}" } } }),
  ],
  [
    '"I will book {flight}." must be heard, so it needs a translation',
    () => agendaFlow({ fly }, { translations: { es: {} } }),
  ],
  [`"es" is not one of the flow's languages`, withState({ entry: setLanguage("es") })],
])("a definition is refused with: %s", (message, define) => {
  expect(define).toThrow(message);
});
