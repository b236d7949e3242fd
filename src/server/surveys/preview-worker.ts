import { serveRequests } from "../../host/worker-queue.ts";
import { previewOf } from "./preview.ts";

serveRequests(async (draft: string) => previewOf(draft));
