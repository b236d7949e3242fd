import { Flite } from "./flite.ts";
import { serveRequests } from "./worker-queue.ts";

const flite = await Flite.load();
serveRequests((text: string) => flite.speak(text));
