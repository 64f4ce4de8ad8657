// Addresses, certificates and proxies. Everything here is on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { certify, certifyServer } from "../support/certificates.mjs";
import { CALL, Computer, ONE_ORDER, READ_ONE } from "../support/prorm/computer.mjs";
import { Prorm } from "../support/prorm/service.mjs";

const folder = mkdtempSync(join(tmpdir(), "certificates-"));
after(() => rmSync(folder, { recursive: true }));

certify(folder, "authority");
certify(folder, "stranger");
const tls = certifyServer(folder, "service", "authority", "IP:127.0.0.1");
const trusting = (name) => ({ SSL_CERT_FILE: join(folder, `${name}.pem`) });

/** Tunnels to the stand-in and nowhere else. `asked` holds each request that it got. */
async function startProxy(t, prorm) {
  const [asked, sockets] = [[], []];
  const server = createServer((request, out) => (asked.push(request), out.writeHead(502).end()));
  server.on("connect", (request, near) => {
    asked.push(request);
    const target = [prorm.api, prorm.mcp].map((url) => new URL(url)).find(({ host }) => host === request.url);
    if (!target) return near.destroy();
    const far = connect(target.port, target.hostname, () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    sockets.push(near.on("error", () => far.destroy()).pipe(far), far.on("error", () => near.destroy()).pipe(near));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

test("a certificate from an authority that the system trusts is accepted", async (t) => {
  const { computer, prorm } = await Computer.for(t, { tls });
  const { server } = await computer.serveDelegated({}, trusting("authority"));
  assert.equal(await server.call(...READ_ONE), ONE_ORDER);
  assert.equal(prorm.received(CALL).length, 1);
});

test("any other certificate gets no request", async (t) => {
  const { computer, prorm } = await Computer.for(t, { tls });
  const server = await computer.serveSession("mcp", trusting("stranger"));
  assert.match(await server.call(...READ_ONE), /^unreachable:.*certificate/);
  assert.deepEqual(prorm.requests, []);
});

for (const variable of ["HTTPS_PROXY", "https_proxy", "ALL_PROXY"]) {
  test(`${variable} is honoured, and the proxy sees no credential`, async (t) => {
    const { computer, prorm } = await Computer.for(t, { tls });
    const { asked, url } = await startProxy(t, prorm);
    const { server, token } = await computer.serveDelegated({}, { ...trusting("authority"), [variable]: url });
    assert.equal(await server.call(...READ_ONE), ONE_ORDER);
    assert.ok(asked.some((request) => `https://${request.url}` === prorm.api));
    assert.ok(asked.every(({ method, rawHeaders }) => method === "CONNECT" && !rawHeaders.join().includes(token)));
  });
}

test("NO_PROXY is honoured", async (t) => {
  const { computer, prorm } = await Computer.for(t, { tls });
  const { asked, url } = await startProxy(t, prorm);
  const env = { ...trusting("authority"), HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
  const { server } = await computer.serveDelegated({}, env);
  assert.deepEqual([await server.call(...READ_ONE), asked], [ONE_ORDER, []]);
});

test("plain http never goes through a proxy, which would see the credential", async (t) => {
  const { computer, prorm } = await Computer.for(t);
  const { asked, url } = await startProxy(t, prorm);
  const { server } = await computer.serveDelegated({}, { HTTP_PROXY: url, http_proxy: url, ALL_PROXY: url });
  assert.deepEqual([await server.call(...READ_ONE), asked], [ONE_ORDER, []]);
});

test("a redirect at the start is not followed", async (t) => {
  const [{ computer, prorm }, elsewhere] = [await Computer.for(t), await Prorm.for(t)];
  prorm.fail({ origin: "api" }, { status: 307, headers: { location: `${elsewhere.api}/me/capabilities` } });
  const { status } = await computer.runAsync("mcp --caps data:read", { env: { PRORM_TOKEN: prorm.session } });
  assert.deepEqual([status, prorm.requests.length > 0, elsewhere.requests], [1, true, []]);
});

test("an address that is no plain origin is refused", async (t) => {
  const { computer, prorm } = await Computer.for(t);
  const { host } = new URL(prorm.api);
  for (const url of [`ftp://${host}`, `http://ada:hunter2@${host}`, `http://${host}/?key=1`]) {
    const env = { PRORM_TOKEN: prorm.session, PRORM_API_URL: url };
    const { status, stderr } = await computer.runAsync("mcp", { env });
    assert.equal(status, 1, url);
    assert.doesNotMatch(stderr, /hunter2/);
  }
  assert.deepEqual(prorm.requests, []);
});
