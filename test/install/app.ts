import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { createRingfence } from "ringfence/server";
import flow from "./flow.ts";

const ringfence = await createRingfence({ flows: [flow] });

const app = new Hono();
app.get("/", (c) => c.text("Our shop"));
app.route("/voice", ringfence.app);

const port = Number(process.env.PORT ?? 3000);
const websocket = ringfence.websocket();
const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port, websocket }, (it) =>
  console.log(`The console is at http://127.0.0.1:${it.port}/voice/`),
);

process.once("SIGTERM", async () => {
  await ringfence.drain();
  await ringfence.close();
  server.close();
});
