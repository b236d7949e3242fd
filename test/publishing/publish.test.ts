import { describe, expect, test } from "vitest";
import { MAX_DEFINITION_BYTES } from "../../src/data/index.ts";
import { MAX_BODY_BYTES } from "../../src/server/app.ts";
import { DefinitionStore } from "../../src/store/definition-store.ts";
import { MAX_PAGE } from "../../src/store/run-source.ts";
import { shop } from "../faults/shop.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { errand, listing, poll, registry, unsound } from "./documents.ts";
import { node } from "./node.ts";

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("each new document is one version that opens whole and never changes, and an unsound one is none", async () => {
    const it = await node(listing(poll()), { db: await newDatabase(engine) });
    const odd = poll('Café, "crème" or 🍵 \\ \'?', { title: "Z before A", demo: { z: "1", a: "2" } });
    expect(await it.publish(odd)).toEqual({ code: 201, name: "poll", version: 2, changed: true, serving: 2 });
    const { document, publishedBy } = await it.api("/flows/poll/versions/2");
    expect([JSON.stringify(document), publishedBy]).toEqual([JSON.stringify(odd), "admin"]);

    const respaced = `# The same again\r\n${JSON.stringify(odd, null, 4)}`;
    expect(await it.publish(respaced)).toMatchObject({ code: 200, version: 2, changed: false });

    const refused = await it.publish(unsound());
    expect(refused).toMatchObject({ code: 422, report: { findings: [{ kind: "unreachable_state" }] } });
    expect(refused.error).toMatch(/poll was not published.*lost/s);
    expect([it.serving(), await it.stored()]).toEqual([
      2,
      [
        [2, "admin"],
        [1, "serve"],
      ],
    ]);

    for (const sql of [
      "update ringfence_definitions set document = '{}'",
      "delete from ringfence_publications",
    ])
      await expect(it.db.query(sql)).rejects.toThrow(/never changes/);

    const rivals = await Promise.all(["A?", "B?", "C?"].map((text) => it.publish(poll(text))));
    expect(rivals.map(({ version }) => version).sort()).toEqual([3, 4, 5]);
    expect(it.serving()).toBe(5);
  });

  test("of those who mean to replace one version, only the first does, and may send it again", async () => {
    const it = await node(listing(poll()), { db: await newDatabase(engine) });
    const over = (version, text, fields) => it.api(`/flows?over=${version}`, poll(text, fields));
    const texts = ["A?", "B?", "C?"];
    const rivals = await Promise.all(texts.map((text) => over(1, text)));
    expect(rivals.map(({ code }) => code).sort()).toEqual([201, 409, 409]);
    const first = texts[rivals.findIndex(({ code }) => code === 201)];
    expect(await over(1, first)).toMatchObject({ code: 200, version: 2, changed: false });

    expect([await over(0, "D?"), await over(1, "D?", { name: "fresh" })]).toMatchObject([
      { code: 409, error: expect.stringMatching(/last published version is 2, and none was expected/) },
      { code: 409, error: expect.stringMatching(/no published version, and version 1 was expected/) },
    ]);
    for (const bad of ["", "-1", "latest", "1.5"])
      expect(await over(bad, "D?")).toMatchObject({ code: 400, error: expect.stringContaining("over") });
    expect(await it.api("/flows/poll/versions/1/publish?over=1", {})).toMatchObject({ code: 409 });
    expect(await it.stored()).toHaveLength(2);
    expect(await it.api("/flows/poll/versions/1/publish?over=2", {})).toMatchObject({ code: 201 });
    expect(await over(0, "D?", { name: "fresh" })).toMatchObject({ code: 201, version: 1 });
  });
});

test("writers on several connections get a version each, and one document gets only one", async () => {
  const { db } = await node(listing(poll()));
  const publishAll = (texts) =>
    Promise.all(
      texts.map((text) =>
        new DefinitionStore(db).publish(
          { name: "poll", json: JSON.stringify(poll(text)) },
          { by: "", at: 0 },
        ),
      ),
    );
  const distinct = await publishAll([..."ABCDEF"]);
  expect(distinct.map(({ version }) => version).sort()).toEqual([2, 3, 4, 5, 6, 7]);
  const alike = await publishAll([..."GGGG"]);
  expect(alike.filter(({ changed }) => changed)).toHaveLength(1);
  expect(alike.map(({ version }) => version)).toEqual([8, 8, 8, 8]);
});

test("going back publishes the earlier document as the next version", async () => {
  const it = await node(listing(poll("Old?")));
  await it.publish(poll("New?"));
  const back = () => it.api("/flows/poll/versions/1/publish", {});
  expect(await back()).toMatchObject({ code: 201, version: 3, serving: 3 });
  expect(await back()).toMatchObject({ code: 200, version: 3, changed: false });
  expect((await it.api("/flows/poll/versions/latest")).document).toEqual(poll("Old?"));
  expect(await it.api("/flows/poll/versions/9/publish", {})).toMatchObject({
    code: 404,
    error: expect.stringContaining("poll has no version 9"),
  });
  for (const path of ["poll/versions/0", "poll/versions/99999999999", "Poll!/versions/1", "?after=x"])
    expect((await it.api(`/flows${path.startsWith("?") ? "" : "/"}${path}`)).code).toBe(400);
});

test("versions are listed a page at a time, with none left out", async () => {
  const it = await node(listing(poll()));
  await it.db.query(
    "insert into ringfence_definitions select 'other', n, n, '{}' from generate_series(1, $1::int) n",
    [MAX_PAGE + 1],
  );
  const first = await it.api("/flows");
  const second = await it.api(`/flows?after=${first.next}`);
  expect([first.flows.length, second.next]).toEqual([MAX_PAGE, null]);
  expect(second.flows).toMatchObject([
    { name: "other", version: 1, publishedAt: null },
    { name: "poll", version: 1 },
  ]);
});

test("an effect that the server's registry lacks is refused with its place", async () => {
  const it = await node(listing(errand("one"), registry()));
  const text = JSON.stringify(errand("two", "mail"), null, 2);
  const line = text.split("\n").findIndex((it) => it.includes('"mail"')) + 1;
  const { code, error } = await it.api("/flows?file=errand.json", text);
  expect([code, await it.stored()]).toEqual([400, [[1, "serve"]]]);
  expect(error).toMatch(new RegExp(`errand.json:${line}:\\d+: .*"mail" is not an effect in the registry`));
});

test("only one who may administer publishes, and the version bears their name", async () => {
  const it = await node(listing(poll()));
  const [viewer, editor] = [await it.operator("viewer", "view"), await it.operator("editor", "administer")];
  expect((await it.publish(poll("A?"), "wrong")).code).toBe(401);
  expect((await it.publish(poll("A?"), viewer)).code).toBe(403);
  expect((await it.api("/flows/poll/versions/1/publish", {}, viewer)).code).toBe(403);
  for (const path of ["", "/poll/versions/1", "/poll/answers"]) {
    const statuses = [viewer, editor].map(
      async (token) => (await it.request(`/flows${path}`, undefined, token)).status,
    );
    expect(await Promise.all(statuses)).toEqual([200, 403]);
  }
  await it.publish(poll("A?"), editor);
  expect((await it.stored())[0]).toEqual([2, "editor"]);
});

test("a definition may be longer than other bodies, up to its own limit", async () => {
  const it = await node(listing(poll()));
  const padded = (bytes) => JSON.stringify(poll("Long?")).padEnd(bytes);
  expect((await it.publish(padded(MAX_DEFINITION_BYTES))).code).toBe(201);
  expect((await it.publish(padded(MAX_DEFINITION_BYTES + 1))).code).toBe(413);
  const chunked = await fetch(`${it.server.url}/api/flows`, {
    method: "POST",
    headers: { authorization: `Bearer ${it.server.adminToken}` },
    body: new Blob([padded(MAX_DEFINITION_BYTES + 1)]).stream(),
    duplex: "half",
  });
  expect(chunked.status).toBe(413);
  for (const path of ["/flows/poll/versions/1/publish", "/operators"])
    expect((await it.api(path, padded(MAX_BODY_BYTES + 1))).code).toBe(413);
  for (const body of ["", "name: [", "[]"]) expect((await it.publish(body)).code).toBe(400);
});

describe("a name", () => {
  const taken = (why) => ({ code: 409, error: expect.stringContaining(`is a TypeScript flow that ${why}`) });

  test("is refused while a TypeScript flow has it", async () => {
    const code = await node(shop());
    const data = await node(listing(poll()), { db: code.db });
    const named = (name) => poll("A?", { name });
    expect(await data.publish(named("bank"))).toMatchObject(taken("is shipped"));
    expect(await code.publish(named("shop"))).toMatchObject(taken("this server has"));
    expect(await data.publish(named("shop"))).toMatchObject(taken("another node has"));

    const id = await code.run([], { stays: true });
    await code.server.close();
    expect(await data.publish(named("shop"))).toMatchObject(taken("has open runs"));

    await code.db.query("update ringfence_runs set status = 'done', busy = false where id = $1", [id]);
    expect(await data.publish(named("shop"))).toMatchObject({ code: 201, version: 2, serving: null });
  });

  test("that a definition has is refused to a TypeScript flow with one of its version numbers", async () => {
    const { db } = await node(listing(poll("A?", { name: "shop" })));
    await expect(node(shop(), { db })).rejects.toThrow(/Rename the TypeScript flow, or give it version 2/);
  });
});
