import { serveRequests } from "../../src/host/worker-queue.ts";

serveRequests(async (word: string) => {
  if (word === "exit") process.exit(3);
  if (word === "throw") throw new Error("as asked");
  if (word === "hang") await new Promise(() => {});
  if (word === "print") console.log("chatter");
  return word.toUpperCase();
});
