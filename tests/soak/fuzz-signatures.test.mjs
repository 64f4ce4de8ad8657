// Signed requests and grants that were changed on the way, at a server and at a relay.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Serving } from "../support/serving.mjs";
import { FIRST_ORDER } from "../support/wire.mjs";
import { base64url, Device, digestOf, send } from "./fuzz/device.mjs";
import { mutateBytes, mutateJson, mutateMessage } from "./fuzz/mutate.mjs";
import { assertCalm, fuzz } from "./fuzz/run.mjs";
import { Shop, toolCall } from "./fuzz/shop.mjs";

/** Only ever a name in a header: requests go to the address at which each program listens. */
const ORIGIN = "https://keylend.test";
const CALL = toolCall(1, FIRST_ORDER);
const BODY = JSON.stringify(CALL);
const INSERT = JSON.stringify(toolCall(1, { insert: { into: "orders", rows: [{ status: "forged" }] } }));
const WORDS = [
  ";expires=1",
  ';keyid="a"',
  ";created=-999999999999999",
  ' "@path"',
  ' "date"',
  ";sf",
  ", klock=()",
  "none",
];

const isServed = ({ text }) => text.includes('\\"rows\\":[[1]]');
const asHeader = (bytes) => bytes.toString("latin1").replace(/[^\t -~\x80-\xff]/g, "");

/** A request that differs from a good one in one way. `mayPass` if that way can leave its meaning as it was. */
function tampered(random, device) {
  const url = `${ORIGIN}/mcp`;
  const good = device.sign(url, BODY);
  const garbled = (text) => asHeader(mutateBytes(random, text, WORDS));
  const headed = (name, value) => ({ ...good, headers: { ...good.headers, [name]: value } });
  const garbledHeader = (name) => headed(name, garbled(good.headers[name]));
  const withGrant = (grant) => ({ ...device.sign(url, BODY, { grant }), mayPass: grant.trim() === device.grant });
  const parts = device.grant.split(".");
  const edited = (at) => base64url(mutateJson(random, JSON.parse(Buffer.from(parts[at], "base64url")), WORDS));
  const ways = {
    body() {
      const body = mutateMessage(random, CALL);
      return { ...good, body, mayPass: body.equals(good.body) };
    },
    "body and digest": () => ({ ...headed("content-digest", digestOf(INSERT)), body: Buffer.from(INSERT) }),
    target: () => ({ ...good, url: url + random.pick(["/account", "?a=1", "/"]) }),
    "missing header"() {
      delete good.headers[random.pick(["signature", "signature-input", "content-digest", "authorization"])];
      return good;
    },
    "covered header"() {
      const name = random.pick(["content-digest", "authorization"]);
      const request = garbledHeader(name);
      return { ...request, mayPass: request.headers[name].trim() === good.headers[name] };
    },
    signature() {
      const request = garbledHeader("signature");
      return { ...request, mayPass: request.headers.signature.includes(good.headers.signature.slice(0, -4)) };
    },
    parameters() {
      const request = garbledHeader("signature-input");
      const bare = ({ headers }) => headers["signature-input"].replace(/\s|(?<=created=)0+/g, "");
      // Of a parameter that is given twice, the last counts.
      const parameters = bare(good).split(";");
      return { ...request, mayPass: parameters.every((part) => bare(request).includes(part)) };
    },
    "signed parameters": () => ({ ...device.sign(url, BODY, { alter: garbled }), mayPass: true }),
    "grant's text": () => withGrant(garbled(device.grant)),
    "grant's header": () => withGrant(parts.with(0, edited(0)).join(".")),
    "grant's claims": () => withGrant(parts.with(1, edited(1)).join(".")),
    "grant's signer": () => withGrant(device.vouch(parts[0], edited(1))),
  };
  const way = random.pick(Object.keys(ways));
  return { way, ...ways[way]() };
}

const enveloped = ({ method, url, headers, body }) => ({ method, url, headers, body: body.toString("base64") });

test("signed requests", async (t) => {
  const shop = await Shop.for(t);
  const flags = ["--origin", ORIGIN];
  const [server, rows] = [await Serving.start(t, shop, flags), shop.rows];
  const device = await Device.enrol(server);
  const relay = await Serving.start(t, shop, flags, ["relay", "--api", server.url, `--root=${device.root}`]);
  const forward = (body) => {
    const headers = { "content-type": "application/json" };
    return send(server.url, { method: "POST", url: `${server.url}/internal/mcp/forward`, headers, body });
  };
  const assertWell = async (deliver) => {
    const answer = await deliver(device.sign(`${ORIGIN}/mcp`, BODY));
    assert.ok(isServed(answer), `A good request got ${answer.status} ${answer.text}`);
    assert.deepEqual(shop.rows, rows);
    assertCalm(server.stderr + relay.stderr);
  };

  for (const [name, { url }] of Object.entries({ server, relay })) {
    const deliver = (request) => send(url, request);
    await t.test(`the ${name} serves none that was changed, and none twice`, async (t) => {
      await assertWell(deliver);
      const make = (random) => tampered(random, device);
      await fuzz(t, 30, make, async (request) => {
        const answer = await deliver(request);
        assert.ok(answer.status < 500, answer.text);
        if (isServed(answer)) assert.ok(request.mayPass && !isServed(await deliver(request)), "It was served");
        await assertWell(deliver);
        return isServed(answer) ? "meant the same" : `status ${answer.status}`;
      });
    });
  }

  await t.test("a damaged forward runs what was signed, or nothing", async (t) => {
    const make = (random) => {
      const claimed = random.pick([CALL, JSON.parse(INSERT)]).params;
      const envelope = enveloped(device.sign(`${ORIGIN}/mcp`, BODY));
      return mutateMessage(random, { ...envelope, tool: claimed.name, arguments: claimed.arguments });
    };
    await fuzz(t, 30, make, async (body) => {
      const answer = await forward(body);
      assert.ok(answer.status < 500, answer.text);
      await assertWell((request) => forward(JSON.stringify(enveloped(request))));
      return isServed(answer) ? "meant the same" : `status ${answer.status}`;
    });
  });
});
