// Times a device's signed calls, at the server and through a relay.

import { Device, FRONT } from "../../support/device.mjs";
import { KEYLEND } from "../../support/programs.mjs";
import { load, post, toolCall, writeRequests } from "./load.mjs";
import { withServer } from "./servers.mjs";

/** A signature is good for 60 s, which has to cover making them all and sending them. */
const [MOST_REQUESTS, LONGEST_SECONDS] = [50_000, 20];
/** More than the server can answer in a second. */
const REQUESTS_A_SECOND = 25_000;

/** Runs a server and a relay for as long as `work({ server, relay, device })` takes. Those two are URLs. */
export function withDevice(scratch, work) {
  const at = (port) => ["--listen", `127.0.0.1:${port}`, "--origin", FRONT];
  const serving = (port) => [KEYLEND, "serve", ...at(port)];
  return withServer(scratch, serving, async ({ url: server }) => {
    const { origin } = new URL(server);
    const { ticket, root } = scratch.json(`devices enrol --name Device --url ${origin} --preset read`);
    const device = (await Device.enrol(ticket)).with({ url: FRONT });
    const relaying = (port) => [KEYLEND, "relay", "--api", origin, "--root", root, ...at(port)];
    return withServer(scratch, relaying, ({ url: relay }) => work({ server, relay, device }));
  });
}

/** Signs requests ahead of time, and sends each to `url` once at most. */
export async function loadSigned(url, file, { device, call, version, seconds }) {
  const [calls, requests] = [Math.min(MOST_REQUESTS, Math.ceil(seconds * REQUESTS_A_SECOND)), []];
  for (let index = 0; index < calls; index += 1) {
    const { headers, body, expected } = toolCall(index, call, version);
    const lowered = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
    const signed = await device.sign("POST", "/mcp", body, { headers: Object.fromEntries(lowered) });
    requests.push([post(signed.url, signed.headers, body), ...expected]);
  }
  writeRequests(file, calls, (index) => requests[index]);
  return load(url, file, { calls, seconds: Math.min(seconds, LONGEST_SECONDS) });
}
