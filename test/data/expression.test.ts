import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DeclinedError } from "../../src/core/effect.ts";
import { FlowError } from "../../src/core/errors.ts";
import { compileExpression } from "../../src/data/expression/expression.ts";

const context = {
  n: 7,
  word: "Ab",
  nothing: null,
  map: { a: 1 },
  list: [1, "a", null],
  orders: Array.from({ length: 1_000 }, (_, cents) => ({ id: `o${cents}`, cents })),
};
const scope = { context: Object.keys(context), event: ["email", "error"] };
const compiled = (source, more = {}) => compileExpression(source, { scope, place: "flow.yaml:1:2", ...more });
const resultOf = (source, event = {}) => compiled(source)({ context, event });

test.each([
  ["context.n + 1", 8],
  ["context.n / 2", 3.5],
  ["int(context.n / 2)", 3],
  ["context.n % 2 == 1 && !(context.n in [1, 2])", true],
  ["context.n == '7'", false],
  ["string(context.n) + context.word.lowerAscii()", "7ab"],
  ["double('1.5') + size(context.word)", 3.5],
  ["context.nothing == null ? 'none' : 1", "none"],
  ["context.list + [2]", [1, "a", null, 2]],
  ["context.map + {'b': [context.n]}", { a: 1, b: [7] }],
  ["context.list[context.map.a]", "a"],
  ["has(event.email) || has(context.map.b)", false],
  ["context.orders.filter(o, o.cents > 997).map(o, o.id).join(', ')", "o998, o999"],
  ["context.orders.exists(o, o.id.endsWith('9') && o.cents > 998)", true],
  ["context.word.substring(1, 2)", "b"],
])("%s gives %j", (source, expected) => {
  expect(resultOf(source)).toEqual(expected);
});

test("an effect's error shows its message, and whether it was declined", () => {
  expect(resultOf("event.error", { error: new DeclinedError("No.") })).toEqual({
    message: "No.",
    declined: true,
  });
});

test("it reads only the fields that it names, and shows its source", () => {
  const read = [];
  const watched = new Proxy(context, {
    get(target, field) {
      read.push(field);
      return target[field];
    },
  });
  const guard = compiled("context.n > 5000");
  expect([guard({ context: watched }), read, String(guard)]).toEqual([false, ["n"], "context.n > 5000"]);
});

test.each([
  ["context.m", '"m" is not a field of context here'],
  ["context['n']", "Name a field of context"],
  ["process.exit()", '"exit" is not a method'],
  ["globalThis", "globalThis is unknown"],
  ["eval('1')", '"eval" is not a function'],
  ["context.constructor", '"constructor" is not a field'],
  ["context.word.constructor('x')", '"constructor" is not a method'],
  ["context.word.matches('(a+)+$')", '"matches" is not a method'],
  ["paid(1)", '"paid" is not a function'],
  ["context.n === 7", "The operators include =="],
  ["context.n > 1 and true", "The operators include =="],
  ["007", `write "'007'"`],
  ["context.n > 9007199254740993", "too large to be exact"],
  [`'${"a".repeat(1_000)}'`, "at most 1000 characters"],
  [`${"(".repeat(30)}1${")".repeat(30)}`, "nested more than 24 deep"],
])("expression %# is refused before it can run: %j", (source, cause) => {
  expect(() => compiled(source)).toThrow(cause);
});

test.each([
  "context.map.constructor",
  "context.map['__proto__']",
  "context.map.toString",
  "context.list['constructor']",
  "context.word.length",
])("%s reaches nothing that is inherited", (source) => {
  expect(() => resultOf(source)).toThrow("No such key");
});

test("a map cannot be given a prototype", () => {
  const made = resultOf("context.map + {'__pro' + 'to__': {'admin': true}}");
  expect([made.admin, {}.admin]).toEqual([undefined, undefined]);
});

const THIRTY = JSON.stringify(Array(30).fill(1));

test.each([
  ["loops in loops", "context.orders.all(a, context.orders.all(b, true))"],
  ["an overdraft that || passes over", "context.orders.all(a, context.orders.all(b, true)) || true"],
  ["a text that doubles", `['ab']${".map(s, s + s)".repeat(20)}`],
  ["a list that doubles", `[[1]]${".map(s, [s, s])".repeat(20)}`],
  [
    "a body that reads nothing",
    `${THIRTY}.all(a, ${THIRTY}.all(b, ${THIRTY}.all(c, ${"int('x') == 1 || ".repeat(40)}true)))`,
  ],
])("the limit on cost stops %s", (_, source) => {
  expect(() => resultOf(source)).toThrow("It takes more than 50000 steps");
});

test("a fault at run time names where the expression was written", () => {
  expect(() => resultOf("context.nothing > 1")).toThrow(
    'flow.yaml:1:2: "context.nothing > 1" failed. It cannot work out null > number.',
  );
  expect(() => resultOf("context.n / 0")).toThrow("It comes to Infinity");
});

test("a condition must give true or false", () => {
  expect(() => compiled("'yes'", { isCondition: true })).toThrow("true or false");
  expect(() => compiled("context.n", { isCondition: true })({ context })).toThrow("true or false");
});

test("arithmetic keeps its meaning when it is rewritten", async () => {
  const OPERATIONS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b };
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.integer({ min: -50, max: 50 }).map((it) => [`(${it})`, it]),
      fc.constant(["context.n", 7]),
      fc
        .tuple(tie("term"), fc.constantFrom("+", "-", "*"), tie("term"))
        .map(([[left, a], sign, [right, b]]) => [`(${left} ${sign} ${right})`, OPERATIONS[sign](a, b)]),
    ),
  }));
  await fc.assert(
    fc.property(term, ([source, value]) => resultOf(source) === value),
    { seed: 1, numRuns: 200 },
  );
});

test("any run of tokens gives JSON or a FlowError", async () => {
  const tokens =
    "context.n context.map context.list context.word 1 'a' null true ( ) [ ] { } , : ? . + - ! == < && in size( has( .map(x, x constructor";
  const sources = fc.array(fc.constantFrom(...tokens.split(" ")), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.property(sources, (parts) => {
      let value: unknown;
      try {
        value = resultOf(parts.join(" "));
      } catch (error) {
        return error instanceof FlowError;
      }
      return JSON.stringify(value) !== undefined;
    }),
    { seed: 1, numRuns: 2_000 },
  );
});
