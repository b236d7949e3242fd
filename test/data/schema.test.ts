import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { jsonSchema } from "../../src/data/json-schema.ts";
import { changed, errorOf, RENEWAL, SURVEY, textAt } from "./written.ts";

const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(textAt("schema/flow.schema.json")));

test("the published schema is current; vitest --update writes it", async () => {
  await expect(`${JSON.stringify(jsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../schema/flow.schema.json",
  );
});

test.each([
  ["a flow", RENEWAL],
  ["a flow with every other part", textAt("test/data/desk.yaml")],
  ["a survey", SURVEY],
  ["choices that are numbers", changed(SURVEY, "Everywhere, Only outside", "1, 2")],
])("it accepts %s", (_, source) => {
  validate(parse(source));
  expect(validate.errors).toBeNull();
});

test.each([
  [RENEWAL, "name: renewal", "name: Renewal"],
  [RENEWAL, "guard: event.years", "gaurd: event.years"],
  [RENEWAL, "type: integer", "type: float"],
  [RENEWAL, "key: 2", "key: 22"],
  [RENEWAL, "120000:", "2m:"],
  [RENEWAL, "mustHear: true", "mustHear: always"],
  [SURVEY, "Everywhere, Only outside, ", ""],
  [SURVEY, "rules:", "machine: {}\nrules:"],
])("it refuses fault %#, as the reader does", (source, from, to) => {
  const wrong = changed(source, from, to);
  expect([validate(parse(wrong)), errorOf(wrong).name]).toEqual([false, "FlowError"]);
});
