function attribute(text: string): string {
  return text.replace(/[^ -~]/g, "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function twiml(verbs = ""): string {
  return `<?xml version="1.0" encoding="UTF-8"?><Response>${verbs}</Response>`;
}

export const REJECT_BUSY = '<Reject reason="busy"/>';

/** Twilio allows no query string on a stream's URL, and under 500 characters for each parameter. */
export function connectStream(url: string, parameters: Record<string, string>): string {
  const children = Object.entries(parameters).map(
    ([name, value]) => `<Parameter name="${name}" value="${attribute(value.slice(0, 400))}"/>`,
  );
  return `<Connect><Stream url="${attribute(url)}">${children.join("")}</Stream></Connect><Hangup/>`;
}
