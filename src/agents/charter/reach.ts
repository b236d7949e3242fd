import { parsePhoneNumberFromString } from "libphonenumber-js";
import { permissionsIn } from "../../core/approval.ts";
import type { Flow } from "../../core/flow.ts";
import { readPhoneNumber } from "../../core/phone-number.ts";
import type { FlowData } from "../../data/flow-shape.ts";

/** A number counts with or without its country code, as a procedure seldom gives one. */
function isGiven(to: string, text: string): boolean {
  const number = readPhoneNumber(to);
  if (!number) return text.split(/[\s<>()[\]"'`]+/).some((word) => word.replace(/[.,;!?]+$/, "") === to);
  const national = parsePhoneNumberFromString(number)?.nationalNumber ?? number.slice(1);
  const between = String.raw`[\s().\/\u2010-\u2015-]{0,3}`;
  const prefix = `(?:0{0,2}${number.slice(1, -national.length)}${between})?(?:0${between})?`;
  const notAbroad = String.raw`(?<!\d|\+\d{1,3}${between}(?:0${between})?)`;
  return new RegExp(`${notAbroad}${prefix}${[...national].join(between)}(?!\\d)`).test(text);
}

/** One line for each transfer target that `text` does not give. */
export function strangeTargets({ targets }: Flow, text: string): string[] {
  return [...targets]
    .filter(([, { to }]) => !isGiven(to, text))
    .map(
      ([name, { to }]) =>
        `targets.${name}: ${to} is not in the procedure or a note. Use one that is, or none.`,
    );
}

function effectLine({ actions, effects }: Flow, { requests = {} }: FlowData, name: string): string {
  // The flow lists a request's write under the request's name, which the model chose.
  const write = Object.hasOwn(requests, name) ? requests[name]?.write : undefined;
  if (Object(effects.get(name)).readOnly) return `Reads with ${write ?? name}.`;
  const listed = [...actions.values()].some(
    ({ consent }) => typeof consent === "object" && consent.effects.includes(name),
  );
  return `Writes with ${write ?? name}, ${write || listed ? "after" : "WITHOUT"} the caller's consent.`;
}

/** All that a flow can touch besides its caller, for whoever must approve it. */
export function reachOf(flow: Flow, data: FlowData): string[] {
  const { effects, tools, asides, targets, migrations, inputs, definition } = flow;
  const limits = Object.entries(definition.limits ?? {});
  const lines = [
    ...[...effects.keys()].map((name) => effectLine(flow, data, name)),
    ...[...tools.keys()].map(
      (name) => `Lets the voice model call ${name}${asides.has(name) ? " in EVERY state" : ""}.`,
    ),
    ...[...targets].map(([name, { to }]) => `Transfers calls to ${to}, as "${name}".`),
    ...[...new Set(permissionsIn(flow))].map((it) => `Waits for operators who hold "${it}".`),
    ...limits.map(([name, value]) => `Sets the limit ${name} to ${value}.`),
    ...(Object.keys(inputs).length > 0 ? ["Has inputs, for calls that are placed with it."] : []),
    ...(migrations.length > 0 ? ["Runs the registry's migrations when it is first served."] : []),
  ];
  return lines.length > 0 ? lines : ["Nothing but the call."];
}
