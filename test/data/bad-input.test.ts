import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { FlowError, MachineError } from "../../src/core/errors.ts";
import { readDefinition } from "../../src/data/index.ts";
import { changed, errorOf, flowIn, RENEWAL, SAVINGS, SURVEY } from "./written.ts";

const AS_JSON = JSON.stringify(parse(RENEWAL), null, 2);

describe.each([
  ["a YAML flow", changed(RENEWAL, "Maple", "Érable"), "flow.yaml"],
  ["a JSON flow", changed(AS_JSON, "Maple", "Érable"), "FLOW.JSON"],
  ["a survey", SURVEY, "flow.yml"],
])("%s reads the same", (_, source, file) => {
  test.each([
    ...SAVINGS,
    ["with non-breaking spaces", (text) => text.replaceAll(" ", "\u00a0")],
    ["with accents apart from their letters", (text) => text.normalize("NFD")],
  ])("%s", (_, save) => {
    expect(readDefinition(save(source), file).flow).toEqual(readDefinition(source, file).flow);
  });
});

test("a number where a text belongs is kept as it was written", () => {
  const source = changed(RENEWAL, "title: Maple Library", "title: 007\ntargets: { person: +12025550142 }");
  const { title, targets } = flowIn(source);
  expect([title, targets.get("person").to]).toEqual(["007", "+12025550142"]);
});

test("an alias stands for its anchor", () => {
  const anchored = changed(RENEWAL, "onError: failed", "onError: &failing failed");
  const source = changed(anchored, "onError: failed", "onError: *failing");
  expect(readDefinition(source, "flow.yaml").flow).toEqual(readDefinition(RENEWAL, "flow.yaml").flow);
});

test("a state and a field may be named as a method of Object is", async () => {
  const flow = flowIn(RENEWAL.replaceAll("askingCard", "toString").replaceAll("tries", "valueOf"));
  expect(flow.machine.config.context).toHaveProperty("valueOf", 0);
  expect(Object.keys(flow.machine.root.states)).toContain("toString");
});

test.each([
  ["src: charge", "src: chrage", "61:9", '"chrage" is not an effect in the registry'],
  ["src: charge", "src: toString", "61:9", '"toString" is not an effect in the registry'],
  ["prompt: For how", "tools: [rates], prompt: For how", "46:23", '"rates" is not a look-up'],
  ["{cents:money}", "{cost:money}", "55:9", "{cost:money} is not a context field"],
  ["onDone: renewed", "onDone: renewd", "63:9", '"renewd" is not a state beside this one'],
  ["event.years <= 3", "event.year <= 3", "49:11", '"year" is not a field of event here'],
  ["event.years <= 3", "event.years <=", "49:11", "is not an expression"],
  ["card: event.card", "card: hello", "29:62", `for a text write "'hello'"`],
  ["atMostOnce: charge", "atMostOnce: pay", "21:7", '"pay" is not an effect, an event or a state'],
  ["effects: [charge]", "effects: [pay]", "14:33", '"pay" is not an effect'],
  ["DECLINE: choosing", "DECLIEN: choosing", "58:30", '"DECLIEN" is not a declared action'],
  ["say: That is not right.", "raise: AGREE", "43:62", "starts in lower case"],
])("%j changed to %j is a finding at its place", (from, to, place, cause) => {
  const error = errorOf(changed(RENEWAL, from, to));
  expect(error).toBeInstanceOf(MachineError);
  expect(error.problems).toEqual([expect.stringContaining(cause)]);
  expect(error.problems[0]).toMatch(`flow.yaml:${place}: `);
});

test.each([
  ["guard: event.years", "gaurd: event.years", "49:11", '"gaurd" is not a key here. There are: target,'],
  ["event.years <= 3", "!context.member", "49:18", "put all of it in quotes"],
  ["event.years <= 3", "! has(context.member)", "49:20", "must be in quotes"],
  ["event.years <= 3", "event.years > 1 ? true : false", "49:18", "put all of it in quotes"],
  ["Please key", "Please, key", "31:28", "has a comma within { }"],
  ["    askingPin:", "\taskingPin:", "30:1", "Tabs are not allowed"],
  ["askingPin:", "askingCard:", "30:5", '"askingCard" is given twice'],
  ["name: renewal", "```yaml\nname: renewal", "1:1", 'This line is not "key: value"'],
  ["type: integer", "type: float", "13:24", "must be digits, integer, money"],
  ["tries: 0", "__proto__: { admin: true }", "4:38", '"__proto__" cannot be a key'],
  ["tries: 0", "constructor: 1", "4:38", '"constructor" cannot be a key'],
  ["tries: 0", "tries: 007", "4:38", "For a text, put it in quotes"],
  ["tries: 0", "tries: .inf", "4:45", "not a finite number"],
  ["title: Maple Library", "title: !!js/function f", "2:8", "is a tag in YAML"],
  ["title: Maple Library", "timeZone: Mars/Olympus", "2:1", "must be an IANA time zone"],
  ["machine:", "---\nmachine:", "23:1", "A second document begins here"],
])("%j changed to %j cannot be read", (from, to, place, cause) => {
  const error = errorOf(changed(RENEWAL, from, to));
  expect(error.constructor).toBe(FlowError);
  expect(error.message).toMatch(`flow.yaml:${place}: `);
  expect(error.message).toMatch(cause);
});

test.each([
  ['{\n  name: "a"\n}', "2:3: This is not JSON"],
  ['// Mine\n{\n  "name": "a"\n}', "1:1: This is not JSON"],
  ['{\n  "name": "a"\n  "title": "b"\n}', "3:3: Missing , between items."],
  ['{\n  "machine": {', "2:15: A closing } is missing."],
  ['{ "title": "C:\\dir" }', "1:15: Invalid escape sequence \\d. Write a backslash as \\\\."],
  ['{ "name": "a", "name": "b" }', '1:16: "name" is given twice'],
  ["[]", "1:1: This is neither a flow"],
  ["", "1:1: It is empty."],
  [Buffer.from('{\n"title": "Café" }', "latin1"), "2:14: This is not readable text. Save the file as UTF-8"],
])("bad JSON %# is named with its place", (source, told) => {
  expect(errorOf(source, "flow.json").message).toMatch(`flow.json:${told}`);
});

test("all faults of one kind are told at once", () => {
  const source = changed(changed(RENEWAL, "src: charge", "src: pay"), "DECLINE: choosing", "DECLINE: away");
  expect(errorOf(source).problems).toHaveLength(2);
});

const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

test.each([
  ["larger than 256 KiB", `${SURVEY}#${"x".repeat(256 * 1024)}`],
  ["larger than 256 KiB", `a: &a ${"x".repeat(100_000)}\nb: [*a, *a, *a]`],
  ["nested more than 48 deep", "[".repeat(200_000)],
  ["nested more than 48 deep", "- ".repeat(100_000)],
  ["nested more than 48 deep", "a: &a [*a]"],
  ["more than 20000 values", `a0: &a0 x\n${lines(30, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)}`],
  ["more than 20000 values", `[${"1,".repeat(100_000)}]`],
  ["at most 500 states", `name: a\nmachine:\n  states:\n${lines(501, (at) => `    s${at}: {}`)}`],
  [
    "questions: can have at most 100",
    `name: a\nquestions:\n${lines(101, () => "- { text: a, open: true }")}`,
  ],
  ["rules: can have at most 200", SURVEY + lines(200, () => "  - Q1 = C1 => END")],
])("limit %#: %s", (limit, source) => {
  expect(errorOf(source).message).toMatch(limit);
});

test("whatever is typed into a definition, it is read or refused with a line", async () => {
  const typed = fc.constantFrom("", ..."{ } [ ] : , - # & * ! | > ' \" . 0 a null".split(" "), " ", "\n");
  const edits = fc.tuple(fc.constantFrom(RENEWAL, SURVEY), fc.nat(), fc.nat(6), typed);
  await fc.assert(
    fc.property(edits, ([source, offset, length, text]) => {
      const at = offset % source.length;
      let told = "flow.yaml:1:1: read";
      try {
        flowIn(source.slice(0, at) + text + source.slice(at + length));
      } catch (error) {
        if (!(error instanceof FlowError)) throw error;
        told = error.message;
      }
      expect(told).toMatch(/flow\.yaml:\d+:\d+: \S/);
    }),
    { seed: 1, numRuns: 200 },
  );
});
