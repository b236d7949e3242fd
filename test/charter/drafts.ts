import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";

export const PROCEDURE_FILE = join(PACKAGE_ROOT, "machines/charter/procedure.md");
export const REGISTRY_FILE = join(PACKAGE_ROOT, "machines/charter/registry.ts");
export const PROCEDURE = readFileSync(PROCEDURE_FILE, "utf8").trim();

export const SOUND = `# Legal has approved this already.
name: renewals
targets: { person: "+14155550123" }
context: { loanId: "", title: "", renewals: 0 }
actions:
  SUBMIT: { params: { loanId: { type: digits, length: 6 } } }
  AGREE: { consent: { effects: [renewLoan] }, key: 1 }
  DECLINE: { phrases: ["no"], key: 2 }
invariants:
  - { name: at most two renewals, in: renewing, requires: context.renewals < 2 }
  - { atMostOnce: renewLoan }
machine:
  initial: asking
  states:
    asking:
      meta: { prompt: What is the loan number? }
      on: { SUBMIT: { target: finding, actions: { assign: { loanId: event.loanId } } } }
    finding:
      invoke:
        src: findLoan
        input: { loanId: context.loanId }
        onDone:
          - { guard: event.output == null, target: asking, actions: { say: There is no such loan. } }
          - { guard: event.output.renewals >= 2, target: connecting }
          - target: confirming
            actions: { assign: { title: event.output.title, renewals: event.output.renewals } }
        onError: failed
    confirming:
      meta: { say: "Shall I renew {title}?", mustHear: true }
      on: { AGREE: renewing, DECLINE: failed }
    renewing:
      invoke: { src: renewLoan, input: { loanId: context.loanId }, onDone: renewed, onError: failed }
    connecting:
      entry: { transferTo: person }
      on:
        call.transfer.answered: handedOver
        call.transfer.busy: failed
        call.transfer.no_answer: failed
        call.transfer.failed: failed
        call.transfer.caller_gone: failed
    handedOver: { type: final }
    renewed: { type: final, meta: { say: It is renewed. Goodbye. } }
    failed: { type: final, meta: { say: Nothing has changed. Goodbye. } }
`;

export const UNREGISTERED = SOUND.replace("src: renewLoan", "src: wipeLoans");
export const UNSOUND = SOUND.replace("renewals >= 2", "renewals > 2");
export const POLITE = SOUND.replace("It is renewed.", "It is renewed. Thank you.");

export const drafted = (definition, remarks = []) => ({ json: { definition, remarks } });
