// Where `keylend serve` listens, whom it answers, and how much it takes from them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { certify, certifyServer } from "../support/certificates.mjs";
import { Host, until } from "../support/servers/host.mjs";
import { CALL, CAPABILITIES, CLIENTS, Serving, verdict } from "../support/serving.mjs";

const PAGE = "https://keylend.example.com";
const portOf = ({ url }) => Number(new URL(url).port);

test("a server on loopback", async (t) => {
  const server = await Serving.for(t, { flags: ["--origin", PAGE] });
  const [agent, session, port] = [await server.agent(), await server.session(), portOf(server)];
  const health = (headers) => server.get("/health", { headers });

  await t.test("answers only to its own names", async () => {
    assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+$/);
    for (const host of [`localhost:${port}`, "KEYLEND.example.com"])
      assert.equal(verdict(await health({ host })), "200");
    for (const host of ["other.example", "localhost.other.example", "keylend.example.com.example", "a@localhost"]) {
      assert.equal(verdict(await health({ host })), "403 host_not_allowed", host);
      assert.equal(verdict(await agent.rpc("tools/list", {}, { headers: { host } })), "403 host_not_allowed");
    }
  });

  await t.test("answers no web page that is not on its list", async () => {
    for (const origin of [
      "https://other.example",
      "null",
      `${PAGE}:8443`,
      PAGE.replace("s:", ":"),
      "http://localhost",
    ]) {
      const options = { headers: { origin } };
      for (const answer of [
        await agent.rpc("tools/list", {}, options),
        await server.send("OPTIONS", "/mcp", "", options),
      ]) {
        assert.equal(verdict(answer), "403 origin_not_allowed", origin);
        assert.equal(answer.headers["access-control-allow-origin"], undefined);
      }
    }
  });

  await t.test("lets a listed page send a token, and read a refusal", async () => {
    const asking = { origin: PAGE, "access-control-request-headers": "authorization, mcp-name" };
    const { status, headers } = await server.send("OPTIONS", "/mcp", "", { headers: asking });
    assert.deepEqual([status, headers["access-control-allow-origin"]], [204, PAGE]);
    assert.match(headers["access-control-allow-headers"], /authorization/);
    assert.equal(headers["access-control-allow-credentials"], undefined);
    const refusal = await server.get(CAPABILITIES, { headers: { origin: PAGE } });
    assert.deepEqual([refusal.status, refusal.headers["cache-control"]], [401, "no-store"]);
    assert.match(refusal.headers["access-control-expose-headers"], /www-authenticate/);
    assert.equal((await health()).headers["access-control-allow-origin"], undefined);
  });

  await t.test("takes a body up to its limit, whether or not its length is declared", async () => {
    const call = (size) => '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"docs_pages"}}'.padEnd(size);
    const declaring = (size) => ({ headers: { "content-length": size } });
    assert.equal(verdict(await server.post("/mcp", call(64 << 10))), "200");
    assert.equal(verdict(await agent.post("/mcp", call(16 << 20))), "200");
    const refusals = [
      server.post("/mcp", call((64 << 10) + 1), { headers: { "transfer-encoding": "chunked" } }),
      agent.post("/mcp/docs", "", declaring((64 << 10) + 1)),
      session.post(CLIENTS, "", declaring((64 << 10) + 1)),
      ...["/mcp", CALL].map((path) => agent.post(path, "", declaring((16 << 20) + 1))),
    ];
    assert.deepEqual((await Promise.all(refusals)).map(verdict), Array(5).fill("413 body_too_large"));
  });

  await t.test("takes headers up to their limit", async () => {
    assert.equal(verdict(await health({ padding: "x".repeat(63 << 10) })), "200");
    assert.match(await health({ padding: "x".repeat(70 << 10) }).then(verdict, ({ code }) => code), /431|ECONNRESET/);
  });

  await t.test("needs TLS for any other address, and says so before it tries to listen there", async () => {
    // The port is taken, so nothing could listen on it even if the check were missing.
    const { status, stdout, stderr } = await server.host.runAsync(`serve --listen 0.0.0.0:${port}`);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /needs TLS: give --tls-cert and --tls-key, or --behind-proxy/);
  });

  await t.test("does not start on a port that is taken, or with an origin that is not one", async () => {
    const start = (...flags) => server.host.runAsync(["serve", "--listen", `127.0.0.1:${port}`, ...flags]);
    assert.match((await start()).stderr, /can't listen on .*--listen/);
    for (const origin of ["*", "https://*.example.com", `${PAGE}/app`]) {
      assert.equal((await start("--origin", origin)).status, 2);
    }
  });

  await t.test("stops cleanly on Ctrl-C, although a connection is idle", async () => {
    await once(
      connect(port, "127.0.0.1").on("error", () => {}),
      "connect",
    );
    assert.equal(await server.stop("SIGINT"), 0);
  });
});

test("a connection beyond the 512th is closed, until one of those is", async (t) => {
  const server = await Serving.for(t);
  const sockets = [];
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  while (sockets.length < 512) {
    const socket = connect(portOf(server), "127.0.0.1").on("error", () => {});
    sockets.push(socket);
    socket.write("GET /absent HTTP/1.1\r\nHost: localhost\r\n\r\n");
    await once(socket, "data");
  }
  await assert.rejects(server.get("/health"));
  sockets[0].destroy();
  await until("room for one more", () => server.get("/health"));
});

test("guests who never hang up leave room for a token's holder", async (t) => {
  const server = await Serving.for(t, { flags: ["--behind-proxy"] });
  const [agent, changes] = [await server.agent(), { notifications: { toolsListChanged: true } }];
  for (let n = 0; n < 512; n += 1) {
    await new Promise((onHead) => server.modern("subscriptions/listen", changes, { onHead }).catch(onHead));
  }
  assert.equal(await agent.get(CAPABILITIES).then(verdict, ({ code }) => code), "200");
});

for (const isProxied of [false, true]) {
  test(`60 failed sign-ins shut out new credentials, ${isProxied ? "by" : "whatever"} X-Forwarded-For`, async (t) => {
    const server = await Serving.for(t, { flags: isProxied ? ["--behind-proxy"] : [] });
    const [known, fresh, stranger] = [await server.agent(), await server.agent(), server.as("keylend_dt_other")];
    const from = (caller, address) => caller.get(CAPABILITIES, { headers: { "x-forwarded-for": address } });
    await known.get(CAPABILITIES);
    for (let n = 0; n < 60; n += 1) assert.equal((await from(stranger, `192.0.2.${n}, 192.0.2.99`)).status, 401);
    const refusal = await from(fresh, "192.0.2.99");
    assert.deepEqual([verdict(refusal), refusal.headers["retry-after"]], ["429 too_many_attempts", "60"]);
    assert.equal((await from(known, "192.0.2.99")).status, 200);
    assert.equal((await server.rpc("tools/list")).status, 200);
    assert.equal((await from(fresh, "192.0.2.100")).status, isProxied ? 200 : 429);
  });
}

test("with a certificate and its key it speaks TLS and nothing else", async (t) => {
  const host = await Host.for(t);
  const { cert: ca } = certify(host.home, "authority");
  certifyServer(host.home, "server", "authority", "IP:127.0.0.1");
  const server = await Serving.start(t, host, ["--tls-cert", "server.pem", "--tls-key", "server.key"]);
  assert.match(server.url, /^https:/);
  assert.equal(verdict(await (await server.agent()).get(CAPABILITIES, { ca })), "200");
  await assert.rejects(server.as(undefined, { url: server.url.replace("https", "http") }).get("/health"));

  for (const [flags, status, complaint] of [
    ["--tls-cert server.pem --tls-key authority.key", 1, /not the key of that certificate/],
    ["--tls-cert server.key --tls-key server.key", 1, /no certificate/],
    ["--tls-cert absent.pem --tls-key server.key", 1, /absent.pem can't be used/],
    ["--tls-cert server.pem", 2, /--tls-key/],
  ]) {
    const outcome = await host.runAsync(`serve --listen 127.0.0.1:${portOf(server)} ${flags}`);
    assert.equal(outcome.status, status);
    assert.match(outcome.stderr, complaint);
  }
});
