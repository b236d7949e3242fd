import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { ringfence } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

/** The file, a text on one of its lines, what that becomes, and a finding that must then be among those reported. */
const MUTANTS = [
  [
    "bank/flow.ts",
    'target: "awaitingPin",\n',
    'target: "signedIn",\n',
    /broken_invariant .*signedIn requires customerId/,
  ],
  [
    "bank/flow.ts",
    'CONFIRM: "terms"',
    'CONFIRM: "transferring"',
    /(reused_consent|broken_invariant) .*ACCEPT_TERMS/,
  ],
  [
    "bank/flow.ts",
    "event.output.customer !== null",
    "!event.output.locked",
    /broken_invariant .*requires customerId/,
  ],
  [
    "bank/flow.ts",
    "context.wrongTries === 2",
    "context.wrongTries === 3",
    /broken_invariant .*no fourth try/,
  ],
  [
    "bank/flow.ts",
    'context.objection === "", target',
    "context.feeCents > 0, target",
    /broken_invariant .*no objection/,
  ],
  [
    "bank/flow.ts",
    "on: { COMPLETE: {}, ORDER",
    "on: { ORDER",
    /dropped_result signedIn.transferring can be left/,
  ],
  ["bank/flow.ts", 'onError: "#unavailable",', "", /no_failure_path signedIn.checkingEligibility/],
  [
    "bank/flow.ts",
    'target: "transferred",',
    'target: "transferring", reenter: true,',
    /reused_consent .*transfer/,
  ],
  [
    "bank/flow.ts",
    '"getAccounts", "getTransactions"]',
    '"getAccount"]',
    /bad_definition .*"getAccount" is not a look-up/,
  ],
  [
    "bank/flow.ts",
    "{feeCents:money}",
    "{fee:money}",
    /bad_definition .*\{fee:money\} is not a context field/,
  ],
  ["refund/flow.ts", "cents < 50_00", "cents <= 50_00", /broken_invariant .*needs an operator's approval/],
  [
    "refund/flow.ts",
    "return cents <= 200_00",
    "return cents <= 300_00",
    /broken_invariant .*no refund over \$200/,
  ],
  ["refund/flow.ts", 'target: "denying"', 'target: "paying"', /broken_invariant/],
  [
    "refund/flow.ts",
    '[ANSWER_MS]: "expiring"',
    '[ANSWER_MS]: "paying"',
    /broken_invariant .*needs an operator's approval/,
  ],
  ["refund/flow.ts", 'onDone: "paid"', 'onDone: "denied"', /broken_invariant .*payOut at most once/],
  ["refund/flow.ts", 'after: { [RECONSIDER_MS]: "deniedForGood" },', "", /no_time_limit denied waits/],
  [
    "refund/flow.ts",
    'standing === "paid", target',
    'standing === "payed", target',
    /unreachable_state No call reaches alreadyPaid/,
  ],
  ["refund/flow.ts", '{ target: "askingReason" },', "", /dead_end From found/],
  [
    "refund/flow.ts",
    'ZIP code" }) }',
    'ZIP code" }), why: { ...digits(1), keypad: undefined } }',
    /no_keypad_route In askingZip/,
  ],
  ["verify/flow.ts", 'event.id === "6789"', 'event.id >= "6789"', /broken_invariant .*only the right ID/],
  ["verify/flow.ts", 'on: { COMPLETE: "done" },', "", /action_never_accepted COMPLETE/],
  [
    "reminder/flow.ts",
    '".leavingMessage"',
    '".confirmed"',
    /broken_invariant .*leads only to leavingMessage/,
  ],
  [
    "clinic/flow.ts",
    'event.output !== ""',
    "event.output !== null",
    /broken_invariant .*serving requires patientId/,
  ],
  [
    "clinic/flow.ts",
    "I have moved it to",
    "It is now on",
    /missing_translation translations.es has no "It is now on/,
  ],
];

test.each(MUTANTS)("%s with %j changed to %j is caught", async (file, right, wrong, finding) => {
  const [name] = file.split("/");
  const cwd = scratchFolder();
  cpSync(join(PACKAGE_ROOT, "machines", name), join(cwd, name), { recursive: true });
  const parts = readFileSync(join(cwd, file), "utf8").split(right);
  expect(parts).toHaveLength(2);
  writeFileSync(join(cwd, file), parts.join(wrong));

  // Every call with no detour is among those of the usual search, and there are far fewer.
  const { code, stdout, stderr } = await ringfence(["check", `./${name}`, "--json", "--detours", "0"], {
    cwd,
  });

  expect(code, stderr).toBe(1);
  expect(
    JSON.parse(stdout)
      .findings.map(({ kind, message }) => `${kind} ${message}`)
      .join("\n"),
  ).toMatch(finding);
});
