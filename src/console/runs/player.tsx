import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Recording, RecordingAnswer } from "../../api/recording.ts";
import { getFile } from "../app/api.ts";
import { useApi } from "../app/queries.ts";
import { between, offset } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import type { AtStep } from "./run-view.tsx";

/** A minute is nearly 2 MB, so a longer one waits to be asked for. */
const AT_ONCE_MS = 3 * 60_000;
/** A call's last sound is stored a moment after its last step. */
const SETTLING_MS = 10_000;
const POLL_MS = 2_000;

export function Player(at: AtStep): ReactNode {
  const { id, live, updatedAt } = at.timeline.run;
  /** The length that was asked for. A longer one is fetched only on request, as that stops the sound. */
  const [asked, ask] = useState<number>();
  const about = useApi<RecordingAnswer>(`runs/${id}/recording`, {
    also: live,
    placeholderData: keepPreviousData,
    refetchInterval: () => (live || Math.abs(Date.now() - Date.parse(updatedAt)) < SETTLING_MS) && POLL_MS,
  });
  const recording = about.data?.recording;
  const settled = recording && !live && !about.isPlaceholderData;
  if (asked === undefined && settled && recording.durationMs <= AT_ONCE_MS) ask(recording.durationMs);
  const sound = useQuery({
    queryKey: ["sound", id, asked],
    queryFn: ({ signal }) => getFile(`runs/${id}/recording.wav`, { signal }),
    enabled: asked !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });
  const player = useRef<HTMLDivElement>(null);
  const pressed = useRef(false);
  useEffect(() => {
    if (!sound.data || !pressed.current) return;
    pressed.current = false;
    player.current?.querySelector("audio")?.focus();
  }, [sound.data]);

  const error = about.error ?? sound.error;
  if (!recording)
    return (
      <p className="aside player">
        {error ? `No recording: ${error.message}` : about.data && "Not recorded"}
      </p>
    );
  return (
    <div ref={player} className="player">
      {sound.data && <Sound {...at} recording={recording} file={sound.data} />}
      {(!sound.data || sound.isFetching || asked !== recording.durationMs) && (
        <button
          type="button"
          aria-disabled={sound.isFetching}
          onClick={() => {
            if (sound.isFetching) return;
            pressed.current = true;
            if (asked === recording.durationMs) void sound.refetch();
            else ask(recording.durationMs);
          }}
        >
          <Icon name="play" />
          Load {offset(recording.durationMs)} of recording
        </button>
      )}
      <p className="aside" role="status">
        {sound.error?.message ??
          (recording.silenced.length > 0 &&
            `Silent for a secret at ${recording.silenced.map(({ from }) => offset(from)).join(", ")}`)}
      </p>
    </div>
  );
}

/** The timeline follows the sound, and the sound goes to a step that is chosen. */
function Sound({
  timeline,
  step,
  choose,
  recording,
  file,
}: AtStep & { recording: Recording; file: Blob }): ReactNode {
  const audio = useRef<HTMLAudioElement>(null);
  const [url, setUrl] = useState<string>();
  /** The step that the sound is at. Several can share a moment, so this is not worked out from the time alone. */
  const heard = useRef({ seq: step.seq, seconds: 0 });
  const secondsAt = (at: string): number => between(recording.startedAt, at) / 1_000;

  useEffect(() => {
    const made = URL.createObjectURL(file);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);

  const seekToStep = (): void => {
    if (!audio.current) return;
    audio.current.currentTime = Math.max(0, secondsAt(step.at));
    heard.current = { seq: step.seq, seconds: audio.current.currentTime };
  };
  const onStep = useEffectEvent((seq: number) => seq !== heard.current.seq && seekToStep());
  useEffect(() => void onStep(step.seq), [step.seq]);

  return (
    // biome-ignore lint/a11y/useMediaCaption: what callers say is not stored as text
    <audio
      ref={audio}
      controls
      aria-label="Recording"
      src={url}
      onLoadedMetadata={() => step.seq < timeline.steps.length && seekToStep()}
      onTimeUpdate={({ currentTarget: { currentTime, paused } }) => {
        if (paused && Math.abs(currentTime - heard.current.seconds) < 0.01) return;
        const seq = timeline.steps.findLast(({ at }) => secondsAt(at) <= currentTime + 0.005)?.seq ?? 1;
        heard.current = { seq, seconds: currentTime };
        if (seq !== step.seq) choose(seq);
      }}
    />
  );
}
