import { once } from "node:events";
import { serve, upgradeWebSocket } from "@hono/node-server";
import { Hono } from "hono";
import { createRingfence } from "ringfence/server";
import { SimulatedTelnyx, SimulatedTwilio } from "ringfence/testing";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import verify from "../../machines/verify/flow.ts";
import { MAX_FRAME_BYTES } from "../../src/carriers/media-stream.ts";
import { MAX_BODY_BYTES } from "../../src/server/app.ts";
import booking from "../../template/flow.ts";
import { TOKEN } from "../console/bank-server.ts";
import { CallPage } from "../console/call-page.ts";
import { launchChromium } from "../console/chromium.ts";
import { eventually, newTab } from "../console/console-page.ts";
import { ringfence as command } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";

const PUBLIC_URL = "https://shop.example/phones/voice";
const VERIFY_NUMBER = "+12025550111";
const headers = { authorization: `Bearer ${TOKEN}` };

const carriers = { twilio: await SimulatedTwilio.start(), telnyx: await SimulatedTelnyx.start() };
const ringfence = await createRingfence({
  flows: [booking, { flow: verify, number: "+1 (202) 555-0111" }],
  settings: {
    PUBLIC_URL,
    ADMIN_TOKEN: TOKEN,
    LOG_LEVEL: "silent",
    DATABASE_URL: await newPostgresUrl(),
    ...carriers.twilio.settings,
    ...carriers.telnyx.settings,
  },
});
const theirSockets = new WebSocketServer({ noServer: true });
const theirConnections = [];
theirSockets.on("connection", (_, request) => theirConnections.push(request.url));

/** A user's app, whose routes come after the mount, where they would meet its middleware. */
function hostApp() {
  return new Hono()
    .use("/phones/voice/twilio/*", (c, next) => (c.req.method === "POST" ? c.req.text().then(next) : next()))
    .route("/phones", new Hono().route("/voice", ringfence.app))
    .route("/", ringfence.app)
    .on("POST", ["/api/upload", "/phones/voice/upload"], async (c) => c.json((await c.req.text()).length))
    .get("/static/shop.css", (c) => c.text("body {}"))
    .get("/broken", () => Promise.reject(new Error("theirs")))
    .get(
      "/echo",
      upgradeWebSocket(() => ({ onMessage: ({ data }, socket) => socket.send(`${data.length}`) })),
    )
    .notFound((c) => c.text("their 404", 404))
    .onError((error, c) => c.text(`their 500: ${error.message}`, 500));
}

const websocket = ringfence.websocket(theirSockets);
const server = serve({ fetch: hostApp().fetch, hostname: "127.0.0.1", port: 0, websocket });
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
const url = `${origin}/phones/voice`;

afterAll(async () => {
  await Promise.all([ringfence.close(), carriers.twilio.close(), carriers.telnyx.close()]);
  server.close().closeAllConnections();
});

async function socketAt(address) {
  const socket = new WebSocket(address, { origin });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  return socket;
}

async function echo(socket, length) {
  socket.send("x".repeat(length));
  return Number((await once(socket, "message"))[0]);
}

async function consoleStream() {
  const { streamPath } = await (await fetch(`${url}/api/browser-calls`, { method: "POST", headers })).json();
  return socketAt(url + streamPath);
}

const runs = async () => (await (await fetch(`${url}/api/runs`, { headers })).json()).runs;

describe("under a prefix in a user's app", () => {
  test.each([
    ["twilio", "+12025550100", "4#", { flow: "booking", state: "confirming" }],
    ["telnyx", VERIFY_NUMBER, "6789#", { flow: "verify", state: "verified" }],
  ])("a call from %s is answered, and its keys move the machine", async (name, to, keys, reached) => {
    const phone = await carriers[name].dial({ serverUrl: url, publicUrl: PUBLIC_URL, to });
    await phone.until(() => phone.playedMs > 2_000, "the greeting");
    await eventually(async () => (await runs())[0].state).not.toBe("greeting");
    await phone.press(keys);
    await eventually(async () => (await runs())[0]).toMatchObject(reached);
    await phone.hangUp();

    expect(carriers[name].violations).toEqual([]);
    expect(theirConnections).toEqual([]);
  });

  test("the console loads without its trailing slash, asks for nothing outside the prefix, and calls", async () => {
    const browser = await launchChromium([
      "--use-fake-device-for-media-stream",
      "--use-fake-ui-for-media-stream",
    ]);
    onTestFinished(() => browser.close());
    const tab = new CallPage(await newTab(browser));
    const asked = [];
    tab.page.context().on("response", (it) => asked.push([it.url(), it.status()]));
    tab.page.on("websocket", (it) => asked.push([it.url().replace("ws", "http"), 101]));

    await tab.page.goto(`${url}#token=${TOKEN}`);
    await tab.button("Call").click();
    await tab.reaches("asking");
    await tab.type("four");
    await tab.page.locator('.box.active[data-state="confirming"]').waitFor();

    expect(asked.filter(([address, status]) => !address.startsWith(url) || status >= 400)).toEqual([]);
    expect(asked.join()).toMatch(/woff2.*\/browser\/stream/s);
  });

  test("the commands find it by PUBLIC_URL's path", async () => {
    const env = { PORT: `${server.address().port}`, PUBLIC_URL };
    expect((await command(["approvals"], { env })).stderr).toContain(`A server is running at ${url}.`);
  });

  test("the user's routes get none of its limits, headers or error pages", async () => {
    const body = "x".repeat(MAX_BODY_BYTES + 1);
    const answers = await Promise.all([
      fetch(`${origin}/api/upload`, { method: "POST", body }),
      fetch(`${url}/upload`, { method: "POST", body }),
      ...["/static/shop.css", "/broken", "/phones/voice/api/none"].map((path) => fetch(origin + path)),
    ]);
    const texts = await Promise.all(answers.map((it) => it.text()));

    expect(texts).toEqual([`${body.length}`, `${body.length}`, "body {}", "their 500: theirs", "their 404"]);
    expect(answers.filter((it) => it.headers.has("referrer-policy"))).toEqual([]);
  });

  test("its own routes keep them", async () => {
    const body = "x".repeat(MAX_BODY_BYTES + 1);
    const streamed = { body: new Blob([body]).stream(), duplex: "half" };
    const answers = await Promise.all([
      fetch(`${url}/api/calls`, { method: "POST", headers, body }),
      fetch(`${url}/api/calls`, { method: "POST", headers, ...streamed }),
      fetch(`${url}/api/runs`),
      fetch(`${origin}/healthz`, { method: "HEAD" }),
      fetch(`${url}/metrics`, { headers }),
    ]);

    expect(answers.map(({ status }) => status)).toEqual([413, 413, 401, 200, 200]);
    expect(answers.map((it) => it.headers.get("referrer-policy"))).toEqual(Array(5).fill("no-referrer"));
  });

  test("a frame that is too large ends a call's socket, and not the user's own", async () => {
    const [ours, theirs] = [await consoleStream(), await socketAt(`${origin}/echo`)];
    ours.send("x".repeat(MAX_FRAME_BYTES + 1));

    expect((await once(ours, "close"))[0]).toBe(1009);
    expect(await echo(theirs, MAX_FRAME_BYTES + 1)).toBe(MAX_FRAME_BYTES + 1);
    expect(theirConnections).toEqual(["/echo"]);
  });

  test("draining turns it unready, and closing ends its sockets alone", async () => {
    const [ours, theirs] = [await consoleStream(), await socketAt(`${origin}/echo`)];
    const ended = once(ours, "close");
    const status = async (path) => (await fetch(url + path)).status;
    expect(await status("/readyz")).toBe(200);

    await ringfence.drain();
    expect([await status("/readyz"), await status("/healthz")]).toEqual([503, 200]);
    await ringfence.close();

    await ended;
    expect(await status("/healthz")).toBe(503);
    expect(await echo(theirs, 5)).toBe(5);
  });
});

test.each([
  [{ flow: booking }, "flows must be a list"],
  [{ flows: [booking, undefined] }, "flows[1] is not a flow"],
  [{ flows: [{ flow: booking, number: "555-0100" }] }, "flows[0].number must be a phone number"],
  [{ flows: [booking], settings: {} }, "ADMIN_TOKEN is not set"],
  [{ flows: [booking], settings: { ADMIN_TOKEN: TOKEN, MAX_CALLS: "many" } }, "MAX_CALLS must be"],
  [{ flows: [], settings: { ADMIN_TOKEN: TOKEN } }, "There is no flow to serve"],
])("bad options are refused by their cause: %#", async (options, cause) => {
  await expect(createRingfence(options)).rejects.toThrow(cause);
});
