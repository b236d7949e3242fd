import type { Clock } from "../host/clock.ts";
import type { Run } from "../runtime/run.ts";
import type { CallEvent } from "./call-event.ts";
import type { DeadAir } from "./dead-air.ts";
import type { Floor } from "./floor.ts";
import type { Hearing } from "./hearing.ts";
import type { KeyBuffer } from "./key-buffer.ts";
import type { Screen } from "./screen/screen.ts";
import type { Speaking } from "./speaking.ts";
import type { TurnDelay } from "./turn-delay.ts";
import type { Voice } from "./voice.ts";
import type { CallWatcher } from "./watcher.ts";

/** What a call's moves work with. */
export interface Parts {
  run: Run;
  floor: Floor;
  voice: Voice;
  speaking: Speaking;
  hearing: Hearing;
  keys: KeyBuffer;
  deadAir: DeadAir;
  screen?: Screen | undefined;
  delay: TurnDelay;
  watcher?: CallWatcher | undefined;
  clock: Clock;
  emit(event: CallEvent): void;
  /** Has the scheduler look again. */
  wake(): void;
}
