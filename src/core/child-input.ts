import type { Flow } from "./flow.ts";
import { isRecord, type JsonObject } from "./json.ts";
import { PLAIN_ENGLISH } from "./language.ts";
import { InputError, readInputs } from "./no-call.ts";
import { sayTime } from "./values/time.ts";
import type { Params, Setting, Value } from "./values/value.ts";

interface Reading {
  setting: Setting;
  refuse(why: string): never;
}

function isSame(held: unknown, read: unknown): boolean {
  if (typeof held !== "string" || typeof read !== "string") return held === read;
  return held.trim().toLowerCase() === read.trim().toLowerCase();
}

/** A parent gives values as a machine holds them, and a value type reads what a person would say. */
function asSaid(value: Value, held: unknown, path: string, reading: Reading): unknown {
  const { kind, item, fields, optional } = value;
  const refuse = (why: string): never => reading.refuse(`${path} is ${JSON.stringify(held)}, ${why}.`);
  if (held === undefined || held === null) return held;
  if (item)
    return Array.isArray(held)
      ? held.map((it, at) => asSaid(item, it, `${path}[${at}]`, reading))
      : refuse("and must be a list");
  if (fields)
    return isRecord(held) ? allAsSaid(fields, held, `${path}.`, reading) : refuse("and must be an object");
  let said: unknown = held;
  if (kind === "money")
    said = Number.isSafeInteger(held) ? (Number(held) / 100).toFixed(2) : refuse("and must be whole cents");
  if (kind === "time" && /^([01]\d|2[0-3]):[0-5]\d$/.test(String(held)))
    said = sayTime(String(held), PLAIN_ENGLISH);
  const read = value.parse(said, reading.setting);
  if (!read.ok || isSame(held, read.value) || (optional && held === "")) return said;
  return refuse(`which would be read as ${JSON.stringify(read.value) ?? "left out"}`);
}

function allAsSaid(params: Params, held: Record<string, unknown>, prefix: string, reading: Reading): object {
  return Object.fromEntries(
    Object.entries(held).map(([name, it]) => {
      const value = Object.hasOwn(params, name) && params[name];
      return [name, value ? asSaid(value, it, prefix + name, reading) : it];
    }),
  );
}

/** Throws an `InputError` if it does not fit, or if the child would get another value than it was given. */
export function childInput(flow: Flow, given: unknown, now: number): JsonObject {
  const reading: Reading = {
    setting: { language: flow.language, now },
    refuse(why) {
      throw new InputError(`${flow.name} cannot start. The input ${why}`);
    },
  };
  return readInputs(flow, isRecord(given) ? allAsSaid(flow.inputs, given, "", reading) : given, now);
}
