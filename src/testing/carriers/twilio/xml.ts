export interface Element {
  name: string;
  attributes: Record<string, string>;
  children: Element[];
  text: string;
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const ATTRIBUTE = /\s+([\w:.-]+)\s*=\s*(?:"([^"<]*)"|'([^'<]*)')/g;
const OPENING = new RegExp(`^<([A-Za-z][\\w.-]*)((?:${ATTRIBUTE.source})*)\\s*/?>`);

function malformed(detail: string): never {
  throw new Error(`The TwiML is not well-formed: ${detail}.`);
}

function unescaped(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos);|#(\d+|x[\da-fA-F]+);)?/g, (_all, name, code) => {
    if (code) return String.fromCodePoint(Number(`0${code}`));
    return ENTITIES[name] ?? malformed("an & is not escaped");
  });
}

function attributesOf(text: string): Record<string, string> {
  const pairs = [...text.matchAll(ATTRIBUTE)].map(([, name, double, single]) => [
    name,
    unescaped(double ?? single ?? ""),
  ]);
  const attributes = Object.fromEntries(pairs);
  return Object.keys(attributes).length === pairs.length ? attributes : malformed("an attribute is repeated");
}

/** Reads the part of XML that TwiML uses, and throws on anything else. */
export function parseXml(source: string): Element {
  const document: Element = { name: "", attributes: {}, children: [], text: "" };
  const open = [document];
  let rest = source.replace(/^<\?xml\s[^?]*\?>/, "");
  while (rest) {
    const parent = open.at(-1) ?? document;
    const [token, name = "", attributes = ""] =
      OPENING.exec(rest) ??
      /^(?:<!--.*?-->|<\/([\w.-]+)\s*>|[^<]+)/s.exec(rest) ??
      malformed(`cannot read ${rest.slice(0, 40)}`);
    rest = rest.slice(token.length);
    if (!token.startsWith("<")) {
      parent.text += unescaped(token);
    } else if (token.startsWith("</")) {
      if (open.pop()?.name !== name) malformed(`unexpected ${token}`);
    } else if (name) {
      const element = { name, attributes: attributesOf(attributes), children: [], text: "" };
      parent.children.push(element);
      if (!token.endsWith("/>")) open.push(element);
    }
  }
  if (open.length > 1) malformed(`<${open.at(-1)?.name}> is not closed`);
  const [root, second] = document.children;
  return root && !second && !document.text.trim() ? root : malformed("there must be one root element");
}
