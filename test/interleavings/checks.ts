import { PIN } from "./bank.ts";
import { deadAir } from "./dead-air.ts";
import { transfersWithoutEvidence } from "./evidence.ts";

/** More than the slowest store, look-up and transcript take over all the calls of one reply. */
const OUTPUT_LIMIT_MS = 20_000;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;

const when = (condition, problem) => (condition ? [problem] : []);

function toolOutputs({ models, world }) {
  return models.flatMap(({ toolCalls, requestsAt, closedAt = world.now }) =>
    [...toolCalls.values()].flatMap(({ text, at, unknown, outputsAt }) => {
      const stayedOpen = closedAt > at + OUTPUT_LIMIT_MS || requestsAt.some((it) => it > at);
      const wrong = unknown || outputsAt.length > 1 || (outputsAt.length === 0 && stayedOpen);
      return when(wrong, `${text} at ${at} got ${outputsAt.length} outputs.`);
    }),
  );
}

function oneResponse({ models }) {
  return models.flatMap(({ overlapsAt }) => overlapsAt.map((at) => `A second reply was asked for at ${at}.`));
}

function earlyReplies({ models }) {
  return models
    .flatMap(({ earlyReplies = [] }) => earlyReplies)
    .flatMap(({ kept, lacked, at }) =>
      when(kept && lacked, `The reply at ${at} was made without ${lacked}.`),
    );
}

function leftOpen({
  world,
  models,
  calls,
  phone,
  stored: { journal, snapshot },
  finished,
  scenario,
  events,
}) {
  const hangUps = journal.filter(({ input }) => input.kind === "hangup").length;
  // A server that stops while a call has no stream leaves it to the next node, or to its grace job.
  const handedOver =
    scenario.ending.by === "shutdown" &&
    events.some(({ cause }) => cause === "handed_over") &&
    snapshot?.graceEndsAt !== undefined;
  return [
    ...when(!finished, "The call never finished."),
    ...world.productTimers.map(({ at, callback }) => `A timer is set for ${at}: ${callback}`),
    ...models.flatMap(({ name, closedAt }) => when(closedAt === undefined, `${name} is open.`)),
    ...when(calls.count > 0 || calls.holds("fake", "call"), "The slot is held."),
    ...when((!phone.over && !handedOver) || phone.lines.some(({ open }) => open), "The line is open."),
    ...when(snapshot?.status === "active" && !handedOver, "The run is active."),
    ...when(snapshot && hangUps !== (handedOver ? 0 : 1), `The journal has ${hangUps} hang-ups.`),
  ];
}

function leaks({ models, stored, logged, events }) {
  const places = {
    "a model": models.map(({ sent }) => sent),
    "the store": stored,
    "the log": logged,
    "an event": events,
  };
  return Object.entries(places).flatMap(([place, held]) => {
    const text = JSON.stringify(held)
      .replace(UUID, "")
      .replace(/[\da-f]{20,}|\d{13}/g, "");
    return when(text.includes(PIN), `The PIN reached ${place}.`);
  });
}

const CHECKS = {
  "tool outputs": toolOutputs,
  "one response": oneResponse,
  "early replies": earlyReplies,
  evidence: transfersWithoutEvidence,
  "dead air": deadAir,
  "left open": leftOpen,
  secret: leaks,
  protocol: ({ violations }) => violations,
  "unhandled rejection": ({ rejections }) => rejections,
};

export function problemsIn(record) {
  return Object.entries(CHECKS).flatMap(([name, check]) =>
    check(record).map((problem) => `${name}: ${problem}`),
  );
}
