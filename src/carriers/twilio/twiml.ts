import type { Locale } from "../../call/carrier.ts";

function escaped(text: string): string {
  return text.replace(/[^ -~]/g, "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function twiml(verbs = ""): string {
  return `<?xml version="1.0" encoding="UTF-8"?><Response>${verbs}</Response>`;
}

export const REJECT = '<Reject reason="rejected"/>';
export const HANG_UP = "<Hangup/>";

/**
 * Twilio allows no query string on a stream's URL, and under 500 characters for each parameter.
 * It goes on to `afterUrl` when the stream ends and the call does not.
 */
export function connectStream(url: string, parameters: Record<string, string>, afterUrl?: string): string {
  const children = Object.entries(parameters).map(
    ([name, value]) => `<Parameter name="${name}" value="${escaped(value.slice(0, 400))}"/>`,
  );
  const after = afterUrl ? `<Redirect>${escaped(afterUrl)}</Redirect>` : HANG_UP;
  return `<Connect><Stream url="${escaped(url)}">${children.join("")}</Stream></Connect>${after}`;
}

export interface DialVerb {
  to: string;
  callerId: string | undefined;
  seconds: number;
  answeredUrl: string;
  endedUrl: string;
}

const nounFor = (to: string): string => (/^sips?:/i.test(to) ? "Sip" : "Number");
const shown = (callerId: string | undefined): string => (callerId ? ` callerId="${escaped(callerId)}"` : "");

export function dial({ to, callerId, seconds, answeredUrl, endedUrl }: DialVerb): string {
  const noun = nounFor(to);
  const callback = `statusCallbackEvent="answered" statusCallback="${escaped(answeredUrl)}"`;
  const target = `<${noun} ${callback}>${escaped(to)}</${noun}>`;
  return `<Dial action="${escaped(endedUrl)}" timeout="${seconds}"${shown(callerId)}>${target}</Dial>`;
}

/** The caller hears ringing, and is not answered until the other phone is. */
export function overflowDial({ to, callerId, seconds, endedUrl }: Omit<DialVerb, "answeredUrl">): string {
  const noun = nounFor(to);
  const attributes = `action="${escaped(endedUrl)}" timeout="${seconds}"${shown(callerId)} answerOnBridge="true"`;
  return `<Dial ${attributes}><${noun}>${escaped(to)}</${noun}></Dial>`;
}

const VOICES: Record<Locale, string> = {
  en: 'voice="Polly.Joanna" language="en-US"',
  es: 'voice="Polly.Lupe" language="es-US"',
};

export function say(text: string, locale: Locale): string {
  // XML has no way to write a control character, or half of a pair.
  const plain = text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ").trim();
  if (!plain) return "";
  return `<Say ${VOICES[locale]}>${plain.replace(/[^ -~]|[&<>]/gu, (it) => `&#${it.codePointAt(0)};`)}</Say>`;
}
