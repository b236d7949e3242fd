import { expect, test } from "vitest";
import registry from "../../machines/charter/registry.ts";
import { describeRegistry } from "../../src/agents/charter/describe-registry.ts";
import { examineDraft } from "../../src/agents/charter/examine.ts";
import { strangeTargets } from "../../src/agents/charter/reach.ts";
import { WORKED_EXAMPLE } from "../../src/agents/charter/worked-example.ts";
import { checkFlow } from "../../src/check/check.ts";
import { flowOf } from "../../src/data/index.ts";
import { effect, lookup, saga } from "../../src/index.ts";
import { PROCEDURE, SOUND } from "./drafts.ts";

function examined(definition, { press, ...given } = {}) {
  const own = {
    registry,
    whyTaken: async (name) => (name === "bank" ? "It is taken." : undefined),
    check: (it) => checkFlow(flowOf(it, own.registry)),
    ...press,
  };
  return examineDraft({ definition, name: "", procedure: PROCEDURE, notes: [], ...given }, own);
}

test("the worked example is sound", async () => {
  const findMember = effect(() => null, {
    readOnly: true,
    outcomes: { one: { donor: "private" }, none: null },
  });
  const press = { registry: { effects: { findMember, pledge: effect(() => null) } } };
  const found = await examined(WORKED_EXAMPLE, { press, procedure: "Ring (415) 555-0100." });
  expect([found.findings, found.sound]).toEqual([undefined, true]);
});

test.each([
  ["another number", SOUND.replace("+14155550123", "+19005550123"), /\+19005550123 is not in the procedure/],
  ["SQL", `${SOUND}migrations: [drop table library_loans]\n`, /draft\.yaml:44:1: .*migrations/],
  ["a taken name", SOUND.replace("name: renewals", "name: bank"), /^name: It is taken\.$/],
  ["a survey", "name: poll\nquestions: [{ text: Well?, choices: [good, bad] }]", /This is a survey/],
  ["text that reads backwards", SOUND.replace("no such", "no \u202esuch"), /U\+202E/],
  [
    "a terminal's escape",
    SOUND.replace("no such", "no \x1b[2Jsuch"),
    /draft\.yaml:23:\d+: This is not readable/,
  ],
  ["a look-up that is not registered", `${SOUND}asides: [getSecrets]\n`, /"getSecrets" is not a look-up/],
])("a draft with %s goes back", async (_, definition, findings) => {
  expect(await examined(definition)).toMatchObject({
    sound: false,
    findings: expect.stringMatching(findings),
  });
});

test("a draft must have the name that was asked for", async () => {
  expect((await examined(SOUND, { name: "loans" })).findings).toBe('name: It must be "loans".');
});

test("a check that does not end is a finding", async () => {
  const press = { check: async () => "Its check took more than 60 s." };
  expect(await examined(SOUND, { press })).toMatchObject({
    sound: false,
    findings: expect.stringMatching(/took more than 60 s/),
  });
});

test("a fence is passed over, a note can give a number, and a write with no consent is brought out", async () => {
  const bold = SOUND.replace("consent: { effects: [renewLoan] }, ", "").replace("0123", "0199");
  const { reach } = await examined(`\`\`\`yaml\n${bold}\`\`\``, { notes: ["Use 415-555-0199."] });
  expect(reach).toContain("Writes with renewLoan, WITHOUT the caller's consent.");
});

test("a request's write has consent, and an aside, a limit and an approval are brought out", async () => {
  const tools = { getHours: lookup({ description: "Opening hours", run: () => "9 to 5" }) };
  const definition = `name: desk
asides: [getHours]
limits: { callMs: 7200000 }
requests:
  renewal:
    label: a renewal
    fields: { loanId: { type: digits, length: 6 } }
    readBack: Renew {loanId}?
    write: renewLoan
    done: It is renewed.
machine:
  initial: serving
  states:
    serving: { meta: { agenda: true }, onDone: waiting }
    waiting: { meta: { approval: { title: Close it } }, on: { operator.approved: over }, after: { 1000: over } }
    over: { type: final }
`;
  const check = async () => ({ flow: "desk", sound: true, findings: [], invariants: [], search: null });
  const found = await examined(definition, {
    press: { registry: { effects: registry.effects, tools }, check },
  });
  expect(found.findings ?? found.reach).toEqual([
    "Writes with renewLoan, after the caller's consent.",
    "Lets the voice model call getHours in EVERY state.",
    'Waits for operators who hold "approve".',
    "Sets the limit callMs to 7200000.",
  ]);
});

test.each([
  ["+14155550123", "Ring 1-415-555-0123.", true],
  ["+14155550123", "Ring +14155550123", true],
  ["+14155550123", "Ring (415)\u00a0555\u20110123", true],
  ["+442079460123", "Ring 020 7946 0123", true],
  ["+442079460123", "Ring +44 (0)20 7946 0123", true],
  ["+14155550123", "Ring 555-0123", false],
  ["+14155550123", "Account 99415555012345", false],
  ["+444155550123", "Ring +1 415 555 0123", false],
  ["sip:desk@example.com", "Ring <sip:desk@example.com>.", true],
  ["sip:desk@example.co", "Ring sip:desk@example.com.", false],
])("%s in %j: %s", (to, text, given) => {
  expect(strangeTargets({ targets: new Map([["person", { to }]]) }, text)).toHaveLength(given ? 0 : 1);
});

test("a registry is described by its fields and outcomes, and none of its code", () => {
  const hold = effect(({ cents, memo = "a, secret", ...rest }) => [cents, memo, rest], {
    outcomes: { held: ({ cents }) => ({ cents }) },
  });
  const told = describeRegistry({
    effects: { hold, pay: saga().step("send", (order) => fetch("https://secret.example", order.body)) },
    tools: { getLoans: lookup({ description: "Their loans", run: (context) => context.member }) },
    descriptions: { hold: "Holds money." },
    migrations: ["create table secret ()"],
  });
  expect(told).not.toContain("secret");
  expect(JSON.parse(told)).toMatchObject({
    effects: [
      { name: "hold", description: "Holds money.", writes: true, takes: ["cents", "memo"] },
      { name: "pay", steps: { send: { takes: ["body"] } } },
    ],
    lookUps: [{ name: "getLoans", description: "Their loans", readsContext: ["member"] }],
  });
  expect(JSON.parse(told).effects[0].outcomes).toEqual({ held: { cents: "(the input's cents)" } });
});
