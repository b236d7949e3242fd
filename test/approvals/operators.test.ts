import { expect, test, vi } from "vitest";
import { DatabaseAwayError } from "../../src/store/database.ts";
import { newDatabase } from "../support/databases.ts";
import expenses from "./expenses.ts";
import { client, node } from "./node.ts";

test.each(["Postgres", "PGlite"])(
  "on %s a token is shown once, and only its hash is kept",
  async (engine) => {
    const it = await node(expenses, { db: await newDatabase(engine) });
    const added = await it.admin.send("POST", "/operators", { name: "clerk" });
    expect(added).toMatchObject({ status: 201, body: { name: "clerk", permissions: ["approve"] } });
    const { token, ...operator } = added.body;
    expect((await client(it, token).get("/approvals")).status).toBe(200);
    expect((await it.admin.get("/operators")).body).toEqual({ operators: [operator], next: null });
    const kept = [
      await it.db.query("select * from ringfence_operators"),
      await it.admin.get("/operators/clerk"),
    ];
    expect(JSON.stringify([kept, it.logged])).not.toContain(token.slice(4));
  },
);

test("each permission opens its own routes", async () => {
  const it = await node(expenses);
  const statuses = async (permission) => {
    const operator = await it.operator(`can-${permission}`, [permission]);
    const answers = [
      await operator.get("/runs"),
      await operator.get("/operators"),
      await operator.send("POST", `/operators/can-${permission}/rotate`),
    ];
    return answers.map(({ status }) => status);
  };
  expect(await statuses("view")).toEqual([200, 403, 403]);
  expect(await statuses("approve")).toEqual([403, 403, 403]);
  expect(await statuses("administer")).toEqual([403, 200, 200]);
});

test("a change of permissions, a rotation and a removal hold at once on another node, and are recorded", async () => {
  const it = await node(expenses);
  const other = await node(expenses, { db: it.db });
  const first = (await it.operator("clerk", ["approve"])).at(other);
  const lead = await it.operator("lead", ["administer"]);
  expect((await first.get("/runs")).status).toBe(403);
  await lead.send("PATCH", "/operators/clerk", { permissions: ["view"] });
  expect((await first.get("/runs")).status).toBe(200);

  const second = client(other, (await lead.send("POST", "/operators/clerk/rotate")).body.token);
  expect([(await first.get("/runs")).status, (await second.get("/runs")).status]).toEqual([401, 200]);
  await it.admin.send("DELETE", "/operators/clerk");
  expect((await second.get("/runs")).status).toBe(401);
  expect((await lead.get("/operators/clerk")).body.changes).toMatchObject([
    { change: "removed", by: "admin", permissions: [] },
    { change: "rotated", by: "lead" },
    { change: "permitted", by: "lead", permissions: ["view"] },
    { change: "added", by: "admin", permissions: ["approve"] },
  ]);
});

test("a name is never given to a second person", async () => {
  const it = await node(expenses);
  const clerk = await it.operator("clerk");
  const add = () => it.admin.send("POST", "/operators", { name: "clerk" });
  expect(await add()).toMatchObject({
    status: 409,
    body: { error: expect.stringMatching(/operator already/) },
  });
  expect((await clerk.get("/approvals")).status).toBe(200);
  await it.admin.send("DELETE", "/operators/clerk");
  for (const answer of [
    await add(),
    await it.admin.send("POST", "/operators/clerk/rotate"),
    await it.admin.send("PATCH", "/operators/clerk", { permissions: ["view"] }),
  ]) {
    expect(answer).toMatchObject({
      status: 409,
      body: { error: expect.stringMatching(/removed on 2030-01-01/) },
    });
  }
});

test("a bad name or permission is refused with the rule, and adds nobody", async () => {
  const it = await node(expenses);
  for (const [body, problem] of [
    [{ name: "admin" }, /cannot be admin/],
    [{ name: "Admin" }, /^name must be up to 64 lower-case/],
    [{ name: "a\u0000" }, /^name must be/],
    [{ name: "clerk", permissions: [] }, /^permissions must be a list/],
    [{ name: "clerk", permissions: ["Approve all"] }, /^permissions must each be/],
    [{ name: "clerk", can: ["view"] }, /takes no can/],
    ["{", /must be a JSON object/],
  ]) {
    expect(await it.admin.send("POST", "/operators", body)).toEqual({
      status: 400,
      body: { error: expect.stringMatching(problem) },
    });
  }
  for (const name of ["nobody", "%00"])
    expect((await it.admin.send("DELETE", `/operators/${name}`)).status).toBe(404);
  expect((await it.admin.get("/operators")).body.operators).toEqual([]);
});

test("with the database away, ADMIN_TOKEN works, and an operator is not told that their token is wrong", async () => {
  const it = await node(expenses);
  const clerk = await it.operator("clerk");
  const away = vi.spyOn(it.db, "query").mockRejectedValue(new DatabaseAwayError("gone", false));
  const answers = await Promise.all([it.admin, clerk, client(it, "wrong")].map((who) => who.get("/flow")));
  away.mockRestore();
  expect(answers.map(({ status }) => status)).toEqual([200, 503, 401]);
});
