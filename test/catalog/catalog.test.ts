import { expect, test } from "vitest";
import clinic from "../../machines/clinic/flow.ts";
import { allBoxes } from "../../src/api/chart.ts";
import { chartOf } from "../../src/check/chart.ts";
import { errand, listing, poll, registry } from "../publishing/documents.ts";
import { node } from "../publishing/node.ts";

const threeKinds = () =>
  node([
    { flow: clinic },
    { ...listing(poll())[0], number: "+12025550101" },
    { ...listing(errand("one"), registry())[0], number: "+12025550102" },
  ]);

test("the catalog lists each flow with its kind, and a revision that changes with its version", async () => {
  const it = await threeKinds();
  const before = await it.api("/catalog");
  expect(before).toMatchObject({
    voice: "local",
    flows: [
      { name: "clinic", title: clinic.title, demo: clinic.demo, kind: "code", watch: null },
      { name: "poll", version: 1, kind: "survey" },
      { name: "errand", version: 1, kind: "data" },
    ],
  });
  await it.publish(poll("Lemon?"));
  const { flows } = await it.api("/catalog");
  expect(flows.map(({ revision }, at) => revision === before.flows[at].revision)).toEqual([
    true,
    false,
    true,
  ]);
});

test("a chart is of the version that is asked for, or says why there is none", async () => {
  const it = await threeKinds();
  const chart = (path) => it.api(`/catalog/${path}`);
  expect(await chart("clinic/chart")).toEqual({ code: 200, ...chartOf(clinic) });
  expect(await chart("clinic/chart?expand=true")).toEqual({
    code: 200,
    ...chartOf(clinic, { expand: true }),
  });

  await it.publish(poll("", { questions: poll().questions.slice(0, 1), rules: [] }));
  const hasThird = async (query) =>
    allBoxes((await chart(`poll/chart${query}`)).root).some((it) => it.name === "q3");
  expect([await hasThird(""), await hasThird("?version=1")]).toEqual([false, true]);

  for (const [path, code, error] of [
    ["poll/chart?version=3", 404, "poll version 3 is not at hand. This server has version 2."],
    ["clinic/chart?version=99", 404, expect.stringContaining("clinic version 99 is not at hand")],
    ["bank/chart?version=1", 404, expect.stringContaining('There is no flow "bank" here')],
    ["poll/chart?version=0", 400, "version must be a version's number."],
    ["poll/chart?expand=1", 400, "expand must be true or false."],
    ["%00/chart", 400, "name must be a flow's name."],
  ])
    expect(await chart(path)).toEqual({ code, error });
});

test("any token reads the catalog, a chart needs view or administer, and a call administer", async () => {
  const it = await node(clinic);
  const codes = (token) =>
    Promise.all(
      [["/catalog"], ["/catalog/clinic/chart"], ["/browser-calls", {}]].map(
        async ([path, body]) => (await it.api(path, body, token)).code,
      ),
    );
  expect(await codes("")).toEqual([401, 401, 401]);
  expect(await codes(await it.operator("ann", "approve"))).toEqual([200, 403, 403]);
  expect(await codes(await it.operator("bob", "view"))).toEqual([200, 200, 403]);
  expect(await codes(await it.operator("cy", "administer"))).toEqual([200, 200, 201]);
});

test("the page loads nothing from outside, and only its hashed files are kept", async () => {
  const { server } = await node(clinic);
  const page = await fetch(server.url);
  const script = /static\/[^"]+\.js/.exec(await page.text())[0];
  const others = await Promise.all(
    [script, "static/none.js", "api/flow"].map((it) => fetch(`${server.url}/${it}`)),
  );
  const header = (name) => [page, ...others].map(({ headers }) => headers.get(name));
  expect(header("content-security-policy")[0]).toMatch(/^default-src 'self';.* media-src 'self' blob:;/);
  expect(header("cache-control")).toEqual(["no-cache", "public, max-age=31536000, immutable", null, null]);
  expect(header("x-content-type-options")).toEqual(Array(4).fill("nosniff"));
  expect(header("referrer-policy")).toEqual(Array(4).fill("no-referrer"));
});
