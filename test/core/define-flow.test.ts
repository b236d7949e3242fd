import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineFlow, digits, effect, say, secret, transferTo } from "ringfence";
import { expect, onTestFinished, test } from "vitest";
import { fromPromise, sendTo } from "xstate";
import { z } from "zod";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

const define = (state, rest = {}) =>
  defineFlow({
    name: "test",
    context: { fee: 1 },
    actions: { GO: {} },
    machine: { initial: "a", states: { a: state } },
    ...rest,
  });

test.each([
  [{ on: { GO: "nowhere" } }, {}, /nowhere/],
  [{ on: { GOO: "a" } }, {}, /state a: "GOO" is not a declared action\. There are: GO\./],
  [{ on: { "*": "a" } }, {}, /wildcard/],
  [{ on: { "call.spoke": "a" } }, {}, /not a call event.*call\.spoken/],
  [{ on: { GO: { guard: "isRich" } } }, {}, /"isRich" is not a guard/],
  [{ on: { GO: { cond: () => false, target: "a" } } }, {}, /cond/],
  [{ on: { GO: { gaurd: () => false, target: "a" } } }, {}, /"gaurd" is not a key of a transition/],
  [{ meta: { tools: ["getAcounts"] } }, {}, /"getAcounts" is not a look-up/],
  [{ meta: { reveal: ["fees"] } }, {}, /"fees" is not a context field\. There are: fee\./],
  [{ meta: { say: "It costs {fees}." } }, {}, /\{fees\} is not a context field/],
  [{ entry: say("It costs {fee:euros}.") }, {}, /unknown format/],
  [{ meta: { musthear: true } }, {}, /meta: Unrecognized key: "musthear"/],
  [{ meta: { mustHear: true, prompt: "Agree?" } }, {}, /mustHear needs a say text/],
  [
    { meta: { say: "Hello.", mustHear: true }, invoke: { src: "load" } },
    { effects: { load: effect(() => {}) } },
    /could end before its mustHear/,
  ],
  [{ entry: transferTo("+15555550100") }, {}, /"\+15555550100" is not a target\. There are: none/],
  [{}, { targets: { desk: "555-0100" } }, /targets\.desk\.to: must be a phone number such as/],
  [{}, { targets: { desk: undefined } }, /targets\.desk\.to: must be a phone number such as/],
  [{}, { targets: { desk: { to: "+15555550100", ringMs: 30 } } }, /targets\.desk\.ringMs/],
  [{}, { lines: { hold: "Wait." } }, /lines: Unrecognized key: "hold"/],
  [{}, { phrases: { yes: ["!"] } }, /phrases\.yes\.0: has no words/],
  [{}, { limits: { callMs: 30 } }, /limits\.callMs/],
  [{}, { inputs: { pin: secret(digits(4)) } }, /inputs: cannot hold a secret/],
  [{ instructions: "Hello" }, {}, /"instructions" is not a key of a state/],
  [{ entry: function charge() {} }, {}, /"charge" would never run/],
  [{ entry: sendTo("x", { type: "y" }) }, {}, /sendTo needs live actors/],
  [{ invoke: { src: "pay" } }, {}, /"pay" is not an effect/],
  [{ invoke: { src: fromPromise(async () => {}) } }, {}, /must be the name of an effect/],
  [{ states: { b: {} } }, {}, /initial/],
  [{ initial: "c", states: { b: {} } }, {}, /"c"/],
  [
    { on: { A: "a", B: "a" } },
    { actions: { A: { key: "1" }, B: { key: "1" } } },
    /A and B both have the key 1/,
  ],
  [{}, { actions: { go: {} } }, /actions\.go: an action is named in capitals/],
  [{}, { actions: { GO: { params: { type: digits(1) } } } }, /not "type"/],
  [{}, { actions: { GO: { params: { id: z.string() } } } }, /must be a value type/],
  [{ on: { GO: "a" } }, { actions: { GO: { consent: true } } }, /GO is a consent action, so the state needs/],
  [{}, { actions: { GO: { consent: ["pay"] } } }, /must be true, or list what it allows/],
  [
    {},
    { actions: { GO: { consent: { effects: ["pay"] } } } },
    /actions\.GO\.consent: "pay" is not an effect/,
  ],
  [{}, { actions: { GO: { consent: true, params: { id: digits(1) } } } }, /both consent and params/],
  [
    { meta: { say: "Agree?", mustHear: true }, on: { A: "a", B: "a" } },
    { actions: { A: { consent: true }, B: { consent: true } } },
    /a yes could mean either/,
  ],
  [
    { invoke: { src: "pay" } },
    { actions: { GO: { consent: { effects: ["pay"] } } }, effects: { pay: effect(() => {}) } },
    /pay needs the consent of GO/,
  ],
  [{}, { effects: { pay: async () => {} } }, /effects\.pay: wrap it in effect\(\)/],
  [{}, { tools: { take_action: { description: "", run() {} } } }, /not take_action/],
  [{}, { name: "My Bank" }, /name: must be lower-case/],
  [{}, { context: { since: new Date(0) } }, /context\.since is a Date/],
  [{}, { machine: undefined }, /machine: must be an XState config/],
])("a faulty flow is refused by name: %j %j", (state, rest, message) => {
  expect(() => define(state, rest)).toThrow(message);
});

test("every fault is listed at once", () => {
  expect(() => define({ meta: { reveal: ["x"], tools: ["y"] } })).toThrow(/"x".*\n.*"y"/);
});

test("a misspelt state, action, tool, parameter or field is a type error", () => {
  const folder = mkdtempSync(join(PACKAGE_ROOT, "node_modules", ".typos-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = readFileSync(join(PACKAGE_ROOT, "machines/verify/flow.ts"), "utf8").replace(
    "./lookups.ts",
    "../../machines/verify/lookups.ts",
  );
  const typos = {
    clean: ["", ""],
    state: ['target: "lockedOut"', 'target: "lockdOut"'],
    initial: ['initial: "greeting"', 'initial: "greting"'],
    action: ['COMPLETE: "done"', 'COMPLET: "done"'],
    tool: ['["getAccounts"', '["getAcounts"'],
    param: ["event.id ===", "event.pin ==="],
    field: ["context.wrongTries ===", "context.tries ==="],
  };
  for (const [name, [right, wrong]] of Object.entries(typos))
    writeFileSync(join(folder, `${name}.ts`), source.replace(right, wrong));
  const files = Object.keys(typos).map((name) => `${name}.ts`);
  writeFileSync(
    join(folder, "sound.ts"),
    `import { defineFlow, digits } from "ringfence";
     import { assign } from "xstate";
     export default defineFlow({
       name: "counter", context: { count: 0 }, actions: { GO: {} },
       machine: { initial: "a", states: { a: { on: { GO: { actions: assign({ count: 1 }) } } } } },
     });
     export const byExclusion = defineFlow({
       name: "id", context: { id: "" }, actions: { GO: { params: { id: digits(4) } } },
       machine: { initial: "a", states: { a: { on: { GO: "b" } }, b: {
         entry: assign({ id: ({ event }) => (event.type === "call.spoken" || event.type === "call.ended" ? "" : event.id) }),
       } } },
     });`,
  );
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(
    join(folder, "tsconfig.json"),
    JSON.stringify({ extends: "../../tsconfig.json", include: [], files: [...files, "sound.ts"] }),
  );

  const { stdout } = spawnSync(join(PACKAGE_ROOT, "node_modules/.bin/tsc"), ["-p", "."], {
    cwd: folder,
    encoding: "utf8",
  });
  const failing = new Set(stdout.match(/^\S+?\.ts(?=\()/gm));
  expect([...failing].sort()).toEqual(files.slice(1).sort());
});
