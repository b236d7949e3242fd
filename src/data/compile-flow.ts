import { form, request } from "../core/forms/form.ts";
import type { Opening } from "../core/input.ts";
import { compileMachine } from "./compile-machine.ts";
import { compileParams } from "./compile-value.ts";
import type { FlowData, FormData } from "./flow-shape.ts";
import { lenderOf, type Registry } from "./registry.ts";
import { type Scopes, scopesOf } from "./scopes.ts";
import { mapValues, type Site } from "./site.ts";

function compileContext({ context = {}, fromCall, inputs = {} }: FlowData, site: Site): object {
  if (!fromCall) return context;
  const scope = { call: ["from", "to", "direction"], input: Object.keys(inputs) };
  const fields = mapValues(fromCall, (data, field) => site.at("fromCall", field).computed(data, scope));
  return (opening: Opening) => ({
    ...context,
    ...mapValues(fields, (compute, field) => compute(opening) ?? context[field] ?? null),
  });
}

function compileForm<T extends FormData>({ check, among, ...rest }: T, site: Site, scopes: Scopes): object {
  const scope = { context: scopes.fields };
  const checking = (source: string, field: string) => {
    const reason = site.at("check", field).computed(source, { ...scope, value: "whole" });
    return (value: unknown, context: object) => reason({ value, context }) ?? undefined;
  };
  const matching = (source: string, field: string) => {
    const records = site.at("among", field).computed(source, scope);
    return (context: object) => records({ context });
  };
  return {
    ...rest,
    fields: compileParams(rest.fields, site.at("fields")),
    ...(check && { check: mapValues(check, checking) }),
    ...(among && { among: mapValues(among, matching) }),
  };
}

function compileInvariants({ invariants }: FlowData, top: Site, scopes: Scopes): object[] {
  return top.at("invariants").each(invariants, (rule, site) => ({
    ...rule,
    ...(rule.when && { when: site.at("when").condition(rule.when, scopes.on()) }),
    ...(typeof rule.requires === "string" && {
      requires: site.at("requires").condition(rule.requires, scopes.on()),
    }),
  }));
}

/** What `defineFlow` takes. It is of use only if no fault has been reported at `site`. */
export function compileFlow(flow: FlowData, registry: Registry, site: Site): object {
  const { $schema: _, fromCall: __, identity, asides = [], ...plain } = flow;
  const { actions = {}, inputs = {}, forms = {}, requests = {} } = flow;
  const scopes = scopesOf(flow);
  const lender = lenderOf(registry);
  // A request's write and an aside are listed where they are named, and not again among the flow's own.
  const apart = lenderOf(registry);
  site.at("asides").each(asides, apart.tool);
  const verifiedAs = identity && site.at("identity").computed(identity, { context: scopes.fields });
  return {
    ...plain,
    ...(verifiedAs && { identity: (context: object) => verifiedAs({ context }) }),
    context: compileContext(flow, site),
    inputs: compileParams(inputs, site.at("inputs")),
    actions: mapValues(actions, (action, name) => ({
      ...action,
      ...(action.params && { params: compileParams(action.params, site.at("actions", name, "params")) }),
    })),
    forms: mapValues(forms, (data, name) => form(compileForm(data, site.at("forms", name), scopes) as never)),
    requests: mapValues(requests, (data, name) => {
      const write = apart.effect(data.write, site.at("requests", name, "write"));
      return request({ ...compileForm(data, site.at("requests", name), scopes), write } as never);
    }),
    invariants: compileInvariants(flow, site, scopes),
    machine: compileMachine(flow, site, scopes, lender),
    ...lender.lent,
    asides: apart.lent.tools,
    migrations: registry.migrations,
  };
}
