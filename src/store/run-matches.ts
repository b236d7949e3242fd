/** Adds a parameter to a statement, and gives its placeholder. */
export type Bind = (value: string | number | string[]) => string;

export const ID_START = /^(-?[\da-f]){1,32}-?$/;

/** How many of a number's last digits are indexed, and so the fewest that find it. */
const TAIL = 7;

export function idStarts(prefix: string, $: Bind): string {
  const ends = ["0", "f"].map((digit) => $(prefix.replaceAll("-", "").padEnd(32, digit)));
  return `id between ${ends.join(" and ")}`;
}

/** A `like` pattern for a stored number. Without a +, the country may be missing, so only the end must match. */
function numberPattern(text: string): string | undefined {
  const plain = text.replace(/^tel:|\(0\)(?=.)|[\s()./\u2010-\u2015\u200e\u202a-\u202e-]/gi, "");
  if (!/^\+?\d+$/.test(plain) || plain.replace("+", "").length < TAIL) return undefined;
  if (plain.startsWith("+")) return plain;
  const bare = plain.replace(/^(011|0+)/, "");
  return `%${bare.length < TAIL ? plain.slice(-TAIL) : bare}`;
}

function namesState(column: string, name: string): string {
  return `(lower(${column}) = ${name}
    or strpos('.' || replace(lower(${column}), ',', ',.') || ',', '.' || ${name} || ',') > 0)`;
}

/**
 * A query of ids for each thing that a search box's text may be. `newest` makes one from a condition. Joined
 * by `or`, the conditions could use no index's order.
 */
export function matchesOf(text: string, $: Bind, newest: (condition: string) => string): string[] {
  const [exact, name] = [$(text), `lower(${$(text)})`];
  const number = numberPattern(text);
  const ends = number ? ["call_from", "call_to"] : [];
  return [
    ...(ID_START.test(text.toLowerCase()) ? [idStarts(text, $)] : []),
    ...ends.map(
      (end) => `right(${end}, ${TAIL}) = ${$(number?.slice(-TAIL) ?? "")} and ${end} like ${$(number ?? "")}`,
    ),
    `call_id = ${exact}`,
    `identities @> array[${exact}]`,
    namesState("state", name),
  ].map(newest);
}
