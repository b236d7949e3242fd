import { serveRequests } from "../../../host/worker-queue.ts";
import { DigitSounds } from "./digit-sounds.ts";
import { Moonshine } from "./moonshine.ts";
import { recognise } from "./recognise.ts";
import type { RecognitionRequest } from "./recognition.ts";

const recogniser = { model: await Moonshine.load(), sounds: await DigitSounds.load() };
serveRequests(({ mulaw, expected }: RecognitionRequest) => recognise(recogniser, mulaw, expected));
