import { Moonshine } from "./moonshine.ts";
import { recognise } from "./recognise.ts";
import type { RecognitionRequest } from "./recognition.ts";
import { serveRequests } from "./worker-queue.ts";

const model = await Moonshine.load();
serveRequests(({ mulaw, expected }: RecognitionRequest) => recognise(model, mulaw, expected));
