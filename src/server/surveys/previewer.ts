import type { SurveyPreview } from "../../api/survey.ts";
import type { Clock } from "../../host/clock.ts";
import { DeadlineError } from "../../host/deadline.ts";
import { MODULE_EXTENSION } from "../../host/package-files.ts";
import { WorkerQueue } from "../../host/worker-queue.ts";

export const MAX_PREVIEWS = 8;
export const PREVIEW_LIMIT_MS = 15_000;

/** Nothing is known against the draft, and it can be sent again. */
export class PreviewerBusyError extends Error {
  override name = "PreviewerBusyError";
}

/** Reads drafts on a thread of their own: a long one takes as long as a dozen of a live call's audio frames. */
export class Previewer {
  readonly #queue: WorkerQueue<string, SurveyPreview>;
  #open = 0;

  constructor(clock: Clock) {
    this.#queue = new WorkerQueue(clock, {
      what: "The preview",
      file: new URL(`./preview-worker${MODULE_EXTENSION}`, import.meta.url),
      mostWaiting: MAX_PREVIEWS,
      waitMs: PREVIEW_LIMIT_MS,
      workMs: PREVIEW_LIMIT_MS,
    });
  }

  async preview(draft: string): Promise<SurveyPreview> {
    if (this.#open >= MAX_PREVIEWS)
      throw new PreviewerBusyError(`${MAX_PREVIEWS} previews are waiting. Try again.`);
    this.#open += 1;
    try {
      return await this.#queue.run(draft);
    } catch (error) {
      throw error instanceof DeadlineError ? new PreviewerBusyError(`${error.message} Try again.`) : error;
    } finally {
      this.#open -= 1;
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#queue.close();
  }
}
