import { serveRequests } from "../../voice/local/speech/worker-queue.ts";
import { previewOf } from "./preview.ts";

serveRequests(async (draft: string) => previewOf(draft));
