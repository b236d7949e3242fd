/** Adds a parameter to a statement, and gives its placeholder. */
export type Bind = (value: string | number | string[]) => string;

export const ID_START = /^(-?[\da-f]){1,32}-?$/;

/** How many of a number's last digits are indexed, and so the fewest that find it. */
const TAIL = 7;

/** Each different one, found by skipping through the index. */
const RESTING_STATES = `states (name) as (
  select min(resting_state) from ringfence_runs
  union all
  select (select min(resting_state) from ringfence_runs where resting_state > name) from states where name is not null
)`;

/**
 * For a condition that few runs meet. Left to itself, a planner with poor statistics
 * goes through every run from the newest in the hope of filling the page early.
 */
export function rare(condition: string): string {
  return `id = any(array(select id from ringfence_runs where ${condition}))`;
}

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

/** `coalesce` keeps the planner from taking the pattern for a second, independent sign that few runs match. */
function numberIs(column: string, pattern: string, $: Bind): string {
  return `right(${column}, ${TAIL}) = ${$(pattern.slice(-TAIL))} and coalesce(${column} like ${$(pattern)}, false)`;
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
  const simple = [
    ...(ID_START.test(text.toLowerCase()) ? [idStarts(text, $)] : []),
    ...(number ? ["call_from", "call_to"].map((end) => numberIs(end, number, $)) : []),
    rare(`call_id = ${exact}`),
    rare(`identities @> array[${exact}]`),
    `busy and ${namesState("state", name)}`,
  ];
  const resting = `(with recursive ${RESTING_STATES}
    select id from (select name from states where ${namesState("name", name)} offset 0) as named,
      lateral ${newest("resting_state = named.name")} as found)`;
  return [...simple.map(newest), resting];
}
