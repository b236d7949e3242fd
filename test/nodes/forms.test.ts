import { choice, defineFlow, digits, effect, form, lookup, offer, request, secret } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { SPANISH_LINES, STOCK_LINES } from "../../src/core/stock-lines.ts";
import { never } from "../faults/shop.ts";
import { cluster } from "../support/cluster.ts";
import { act, eventually } from "../support/rig.ts";

const ROWS = ["A", "B", "C", "D", "E"].map((row) => ({ row }));
const seatFrom = (run) => offer(lookup({ description: "Free rows", run }), { say: "row {row}" });

function theatre({ pour = () => null, book = () => null } = {}) {
  return defineFlow({
    name: "theatre",
    translations: {
      es: {
        "row {row}": "la fila {row}",
        "I will book {seat}.": "Voy a reservar {seat}.",
        "I will keep {drink}.": "Le guardo {drink}.",
      },
    },
    requests: {
      drink: request({
        label: "order a drink",
        fields: { drink: choice(["tea", "wine"]) },
        readBack: "I will keep {drink}.",
        write: effect(pour),
        done: "It is kept.",
      }),
      ticket: request({
        label: "book a ticket",
        fields: { seat: seatFrom(() => ROWS) },
        readBack: "I will book {seat}.",
        write: effect(book),
        done: "It is booked.",
      }),
    },
    machine: {
      initial: "serving",
      states: {
        serving: { meta: { agenda: true }, onDone: "done" },
        done: { type: "final", meta: { say: "Goodbye." } },
      },
    },
  });
}

/** Breaks the call, and gives what is said once it is back. */
async function saidAfter(call, fault, line = STOCK_LINES.reconnected) {
  const before = call.said().length;
  const since = () => call.said().slice(before).join(" ");
  fault();
  await call.playUntil(() => since().includes(line));
  await call.quiet();
  return since();
}

test("a read-back goes on in the call's language on another node, and must be heard there", async () => {
  const it = await cluster(theatre());
  const call = await it.answered();
  await call.turn("Un té.", [
    act("call.change_language", { language: "es" }),
    act("DRINK", { drink: "tea" }),
  ]);
  expect(await saidAfter(call, it.nodes[0].crash, SPANISH_LINES.reconnected)).toBe(
    `${SPANISH_LINES.reconnected} Le guardo tea. ¿Lo confirma?`,
  );
  await call.turn("Sí.", [act("AGREE_TO_PLAN")]);
  expect(call.state).toBe("serving.anythingElse");
});

test("a built-in line from before a change of language is retold in the new one", async () => {
  const it = await cluster(theatre());
  const call = await it.answered();
  await call.turn("A tea.", [act("DRINK", { drink: "tea" })]);
  await call.turn("No, déjelo.", [act("call.cancel"), act("call.change_language", { language: "es" })]);
  const said = await saidAfter(call, it.nodes[0].crash, SPANISH_LINES.reconnected);
  expect(said).toContain(SPANISH_LINES.dropped);
});

test.each([
  ["its node dies", (it) => it.nodes[0].crash()],
  ["its stream drops", (_, call) => call.phone.dropStream()],
])("a caller on the second page of offers is told only the first when %s", async (_, fault) => {
  const it = await cluster(theatre());
  const call = await it.answered();
  for (const keys of ["2", "9"]) await call.keyIn(keys);
  const said = await saidAfter(call, () => fault(it, call));
  expect(said.match(/For row \w, press 1/g)).toEqual(["For row A, press 1"]);
  await call.keyIn("1");
  expect(call.said().at(-1)).toBe("I will book row A. Shall I go ahead?");
});

test("a plan whose node dies between its writes is finished on its one consent", async () => {
  const writes = [];
  const pour = () => void writes.push("pour");
  const book = () => (writes.push("book") === 2 ? never : null);
  const it = await cluster(theatre({ pour, book }));
  const call = await it.answered();
  await call.turn("A tea and a ticket.", [act("DRINK", { drink: "tea" }), act("TICKET")]);
  await call.keyIn("1");
  await call.press("1");
  await eventually(() => writes.length === 2);
  it.nodes[0].crash();
  await call.playUntil(() => call.state === "serving.anythingElse" && call.activity === "listening");

  expect(writes).toEqual(["pour", "book", "book"]);
  expect(call.said().join(" ")).toMatch(/It is kept\..*It is booked\./);
  const commands = (await call.journal()).flatMap((entry) => entry.commands);
  expect(commands.filter(({ kind }) => kind === "grant_consent")).toHaveLength(1);
});

test("a look-up that died with its node is run again at once, although the context holds a secret", async () => {
  let lookups = 0;
  const flow = defineFlow({
    name: "members",
    context: { pin: null },
    actions: { PIN: { params: { pin: secret(digits(4)) } } },
    forms: { ticket: form({ fields: { seat: seatFrom(() => (++lookups === 1 ? never : ROWS)) } }) },
    machine: {
      initial: "pin",
      states: {
        pin: {
          meta: { say: "PIN?" },
          on: { PIN: { target: "choosing", actions: assign({ pin: ({ event }) => event.pin }) } },
        },
        choosing: { meta: { form: "ticket" }, onDone: "done" },
        done: { type: "final", meta: { say: "Goodbye." } },
      },
      on: { "offer.expired": {} },
    },
  });
  const it = await cluster(flow);
  const call = await it.answered();
  await call.press("4321#");
  await eventually(() => lookups === 1);
  it.nodes[0].crash();
  await call.playUntil(() => call.said().includes(STOCK_LINES.reconnected));
  await expect.poll(() => call.state, { timeout: 5_000 }).toBe("choosing.seat");
});
