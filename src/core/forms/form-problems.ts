import { z } from "zod";
import { aFunction, describeIssues, effectOrSaga, params } from "../definition-problems.ts";
import type { FlowText } from "../flow.ts";
import { wordsIn } from "../flow-texts.ts";
import { isRecord } from "../json.ts";
import { pathsIn, templateProblems } from "../template.ts";
import { labelOf } from "../values/params.ts";
import { dependenciesOf } from "./draft.ts";
import type { FormDefinition, RequestDefinition } from "./form.ts";
import { sourceOf } from "./offer.ts";
import { fieldOf } from "./questions.ts";
import { changeable } from "./request-state.ts";

const text = z.string().trim().min(1);

const formShape = z.strictObject({
  description: text.optional(),
  phrases: z.array(text).optional(),
  fields: z.custom(isRecord, "must be an object, such as { name: personName() }").pipe(params),
  ask: z.record(z.string(), text).optional(),
  confirm: z.array(z.string()).optional(),
  dependsOn: z.record(z.string(), z.array(z.string())).optional(),
  check: z.record(z.string(), aFunction).optional(),
  among: z.record(z.string(), aFunction).optional(),
});

const requestShape = formShape.extend({ label: text, readBack: text, write: effectOrSaga, done: text });

/** A request's action and its write use these names themselves. */
const RESERVED = ["request", "first", "identity", "result", "offers"];

function fieldProblems(form: FormDefinition, field: string, context: readonly string[]): string[] {
  const names = Object.keys(form.fields);
  const earlier = names.slice(0, names.indexOf(field));
  const value = form.fields[field];
  const known = [
    ...earlier,
    ...context.filter((it) => !names.includes(it)),
    ...(sourceOf(value) ? ["offers"] : []),
  ];
  return [
    ...(value?.secret ? ["a secret needs an action and a state of its own."] : []),
    ...(RESERVED.includes(field) ? [`forms use the name "${field}" themselves. Choose another.`] : []),
    ...dependenciesOf(form, field)
      .filter((other) => !earlier.includes(other))
      .map((other) => `it depends on ${other}, which must be a field before it.`),
    ...Object.entries(sourceOf(value)?.lookup.params ?? {})
      .filter(([other, param]) => form.fields[other]?.optional && !param.optional)
      .map(
        ([other]) => `its look-up needs ${other}, which is an optional field. Make the param optional() too.`,
      ),
    ...(sourceOf(value) && form.among?.[field]
      ? ["an offer is chosen by its id, so it can have no among."]
      : []),
    ...(Object.values(value?.fields ?? {}).some(sourceOf) ? ["an offer must be a field of its own."] : []),
    ...templateProblems(form.ask?.[field] ?? "", known, "question"),
  ].map((problem) => `fields.${field}: ${problem}`);
}

/** A caller agrees only to what they hear, so no value may go to the write unheard. */
function requestProblems(form: RequestDefinition, context: readonly string[]): string[] {
  const names = Object.keys(form.fields);
  const paths = pathsIn(form.readBack);
  // What was wished for is heard as what was found: {slot} names its own day.
  const offered = paths.flatMap((path) => {
    const source = sourceOf(form.fields[path]);
    return source ? pathsIn(source.say).filter((it) => it in (source.lookup.params ?? {})) : [];
  });
  const read = [...paths.map((path) => path.split(".")[0]), ...offered];
  const unheard = names.filter((it) => !read.includes(it));
  const labels = changeable(form).map((field) => labelOf(field, fieldOf(form, field)));
  return [
    ...labels
      .filter((label, at) => labels.indexOf(label) !== at)
      .map((label) => `two fields are labelled "${label}", so a caller could not say which to change.`),
    ...templateProblems(form.readBack, [...names, ...context], "request").map((it) => `readBack: ${it}`),
    ...unheard.map(
      (field) => `readBack: it leaves out {${field}}, so the caller would agree to that unheard.`,
    ),
    ...templateProblems(form.done, [...names, "result", ...context], "request").map((it) => `done: ${it}`),
  ];
}

/** Node runs a flow without checking its types, so this comes before anything is made from a form. */
export function shapeProblems(kind: "forms" | "requests", name: string, given: unknown): string[] {
  const maker = kind === "forms" ? "form" : "request";
  const definition = isRecord(given) && given[kind === "forms" ? "definition" : "request"];
  if (!definition) return [`${kind}.${name}: must come from ${maker}().`];
  return describeIssues((kind === "forms" ? formShape : requestShape).safeParse(definition).error, [
    kind,
    name,
  ]);
}

export function formProblems(form: FormDefinition | RequestDefinition, context: readonly string[]): string[] {
  const names = Object.keys(form.fields);
  const { ask, dependsOn, check, among, confirm = [] } = form;
  const named = [...Object.keys({ ...ask, ...dependsOn, ...check, ...among }), ...confirm];
  return [
    ...named
      .filter((it) => !names.includes(it))
      .map((it) => `"${it}" is not a field. There are: ${names.join(", ")}.`),
    ...names.flatMap((field) => fieldProblems(form, field, context)),
    ...("write" in form ? requestProblems(form, context) : []),
  ];
}

/** Every text of a form that a caller can hear or say. */
export function textsOf(form: FormDefinition | RequestDefinition): FlowText[] {
  const sources = Object.values(form.fields).flatMap((value) => sourceOf(value) ?? []);
  const isRequest = "write" in form;
  const required = isRequest ? [form.readBack, ...sources.map(({ say }) => say)] : [];
  const others = [
    ...Object.values(form.ask ?? {}),
    ...wordsIn(form.fields),
    ...sources.flatMap(({ say, short, none }) => [say, short, none]),
    ...(isRequest ? [form.label, form.done] : []),
  ];
  return [
    ...required.map((text) => ({ text, mustHear: true })),
    ...others.flatMap((text) => (text ? { text } : [])),
  ];
}
