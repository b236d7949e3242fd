import { serveRequests } from "../../../host/worker-queue.ts";
import { Flite, type SynthesisRequest } from "./flite.ts";

const flite = await Flite.load();
serveRequests(({ text, locale }: SynthesisRequest) => flite.speak(text, locale));
