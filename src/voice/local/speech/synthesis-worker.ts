import { Flite, type SynthesisRequest } from "./flite.ts";
import { serveRequests } from "./worker-queue.ts";

const flite = await Flite.load();
serveRequests(({ text, locale }: SynthesisRequest) => flite.speak(text, locale));
