import { Calls } from "../call/calls.ts";
import { type BrowserCarrier, browserCarrier } from "../carriers/browser/browser.ts";
import type { Carrier } from "../carriers/carrier.ts";
import { telnyxCarrier } from "../carriers/telnyx/telnyx.ts";
import { twilioCarrier } from "../carriers/twilio/twilio.ts";
import { amended } from "../host/log.ts";
import type { LocalSpeech } from "../voice/local/speech/local-speech.ts";
import { callServices } from "./call-services.ts";
import { countTurnedAway } from "./monitoring/call-watcher.ts";
import type { OpenFlows } from "./open-flows.ts";
import type { Setup } from "./options.ts";
import { chooseVoices } from "./voices.ts";

export interface OpenPhones {
  calls: Calls;
  browser: BrowserCarrier;
  carriers: Carrier[];
  recordings: ReturnType<typeof chooseVoices>["recordings"];
}

/** The voices, the calls, and the carriers that bring them. */
export function openPhones(setup: Setup, flows: OpenFlows, speech: LocalSpeech): OpenPhones {
  const { settings, adminToken, clock, log, parts } = setup;
  const { runtime, monitor, directory, unlisted } = flows;
  const dataDir = setup.storage || setup.db ? setup.storage?.dataDir : settings.dataDir;
  const { models, speaker, recordings } = chooseVoices({ ...settings, dataDir }, speech, clock, log);
  parts.defer(() => recordings?.close());
  const calls = new Calls(
    callServices({ runtime, clock, log, models, speaker, watch: monitor.watchCall }, settings),
    directory,
    settings.maxCalls,
    (name) => unlisted.forCall(name),
  );

  const withIds = amended(log, (it) => ("callId" in it ? { ...calls.idsOf(it.callId), ...it } : it));
  const [model] = models;
  parts.defer(() => model?.close?.());
  const services = { switchboard: calls, clock, log: withIds, expectCall: model?.expectCall?.bind(model) };
  const { publicUrl, twilio, telnyx } = settings;
  const browser = browserCarrier(adminToken, publicUrl, services);
  const carriers: Carrier[] = [browser];
  if (twilio && publicUrl) carriers.push(twilioCarrier(twilio, publicUrl, services));
  if (telnyx && publicUrl) carriers.push(telnyxCarrier(telnyx, publicUrl, services));
  countTurnedAway(calls, carriers, monitor.count);
  return { calls, browser, carriers, recordings };
}
