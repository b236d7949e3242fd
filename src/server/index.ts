export { createRingfence, type Ringfence, type RingfenceOptions } from "./mount/create-ringfence.ts";
