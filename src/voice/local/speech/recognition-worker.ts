import { decodeMulaw } from "../../../audio/g711.ts";
import { Flite } from "./flite.ts";
import { Moonshine } from "./moonshine.ts";
import { recognise } from "./recognise.ts";
import type { RecognitionRequest } from "./recognition.ts";
import { tighten } from "./utterance.ts";
import { INTRODUCTION } from "./views.ts";
import { serveRequests } from "./worker-queue.ts";

const model = await Moonshine.load();
const flite = await Flite.load();
const recogniser = { model, introduction: tighten(decodeMulaw(await flite.speak(INTRODUCTION))) };
serveRequests(({ mulaw, expected }: RecognitionRequest) => recognise(recogniser, mulaw, expected));
