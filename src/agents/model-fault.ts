import { TryLaterError } from "../core/effect.ts";
import { messageOf } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { ResolvedModel } from "./model.ts";

const MAX_CAUSES = 5;
const MAX_QUOTED = 300;
/** A shorter value of a setting is a word, such as "true", and no key. */
const MIN_KEY_LENGTH = 8;
const MAX_WAIT_MS = 15 * 60_000;
const PASSING_STATUSES = [408, 409, 429];

function causesOf(error: unknown): Record<string, unknown>[] {
  const causes = [];
  for (let at = error; isRecord(at) && causes.length < MAX_CAUSES; at = at.cause) causes.push(at);
  return causes;
}

function withoutKeys(text: string, { config }: ResolvedModel): string {
  const { apiKey, headers, url } = Object(Object(config).model ?? config);
  const address = typeof url === "string" ? URL.parse(url) : null;
  const inEnvironment = Object.entries(process.env).filter(([name]) => /KEY|TOKEN|SECRET/.test(name));
  const others = [
    ...Object.values(isRecord(headers) ? headers : {}).map((it) => String(it).replace(/^\w+ /, "")),
    ...(address?.searchParams.values() ?? []),
    ...inEnvironment.map(([, value = ""]) => value),
  ].filter((it) => it.length >= MIN_KEY_LENGTH);
  return [apiKey, address?.password, ...others]
    .reduce<string>((rest, key) => (key ? rest.replaceAll(key, "[key]") : rest), text)
    .replace(/\b(Bearer |sk-)[\w.*-]{8,}/g, "[key]");
}

function waitAskedFor(headers: unknown, now: number): number {
  const { "retry-after-ms": ms, "retry-after": after } = Object(headers);
  const waits = [Number(ms), Number(after) * 1000, Date.parse(after) - now];
  return Math.ceil(Math.max(waits.find(Number.isFinite) ?? 0, 0));
}

/** What Mastra threw, in words for a person and with no key. A `TryLaterError` if asking again may help. */
export function modelFault(error: unknown, model: ResolvedModel, now: number): Error {
  const causes = causesOf(error);
  const answer = causes.find(({ statusCode }) => typeof statusCode === "number");
  const status = Number(answer?.statusCode);
  const who = `The model ${model.name}`;
  // A provider's own words for this quote a part of the key.
  if (status === 401 || status === 403)
    return new Error(`${who} refused the key (${status}). Check AGENT_API_KEY, or the provider's own key.`);

  const words = error instanceof Error || !isRecord(error) ? messageOf(error) : String(error.message);
  const said = withoutKeys(words, model).slice(0, MAX_QUOTED);
  if (status >= 400) {
    const text = `${who} answered ${status}: ${said}`;
    const outOfCredit = String(answer?.responseBody).includes("insufficient_quota");
    if (outOfCredit || (status < 500 && !PASSING_STATUSES.includes(status))) return new Error(text);
    const waitMs = waitAskedFor(answer?.responseHeaders, now);
    if (waitMs <= MAX_WAIT_MS) return new TryLaterError(text, waitMs);
    return new Error(
      `${who} answered ${status} and asks for a wait of ${Math.ceil(waitMs / 60_000)} min: ${said}`,
    );
  }
  const broken = causes.some(
    ({ isRetryable, code }) => isRetryable === true || /^(E[A-Z_]+$|UND_ERR)/.test(String(code)),
  );
  if (answer || broken) return new TryLaterError(`${who} gave no answer: ${said}`);
  return new Error(`${who} could not be asked: ${said}`);
}
