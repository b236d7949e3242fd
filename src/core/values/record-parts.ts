import { isRecord, type Json, type JsonObject } from "../json.ts";
import { searchableText } from "./tokens.ts";
import type { Params, Setting } from "./value.ts";

/** The parts so far, the one that was asked for, and what that one keeps. */
export interface Progress {
  have: Record<string, unknown>;
  asked?: string;
  kept?: Json;
}

export function progressOf(kept: Json | undefined): Progress {
  if (!isRecord(kept) || !isRecord(kept.have) || typeof kept.asked !== "string") return { have: {} };
  return { have: { ...kept.have }, asked: kept.asked, kept: kept.kept };
}

/** The parts that a sentence plainly holds. Free text could be any of it, and so could a value that fits two parts. */
export function partsIn(fields: Params, text: string, setting: Setting): JsonObject {
  const found = Object.entries(fields).flatMap(([name, field]): [string, Json][] => {
    const raw = field.kind === "text" ? undefined : field.fromWords(text, setting.language);
    const parsed = raw === undefined ? undefined : field.parse(raw, setting);
    return raw !== undefined && (parsed?.ok || parsed?.question) ? [[name, raw]] : [];
  });
  const isOwn = (raw: Json): boolean =>
    found.filter(([, other]) => JSON.stringify(other) === JSON.stringify(raw)).length === 1;
  return Object.fromEntries(found.filter(([, raw]) => isOwn(raw)));
}

/** Sorts an answer into parts. One that names none is for the part that was asked for. */
export function givenParts(
  fields: Params,
  raw: unknown,
  { asked, kept }: Progress,
  setting: Setting,
): Record<string, unknown> {
  const field = asked === undefined ? undefined : fields[asked];
  if (isRecord(raw)) {
    const forPart = field?.fields && Object.keys(raw).every((name) => !Object.hasOwn(fields, name));
    return forPart && asked ? { [asked]: raw } : raw;
  }
  if (!field || !asked) return partsIn(fields, searchableText(raw), setting);
  const taken = typeof raw !== "string" || field.parse(raw, { ...setting, kept }).ok;
  return { [asked]: taken ? raw : (field.fromWords(raw, setting.language) ?? raw) };
}
