// Signing in to a server with OAuth, and staying signed in.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Host, saying } from "../support/servers/host.mjs";
import { Issuer } from "../support/servers/issuer.mjs";
import { answer, Site } from "../support/servers/site.mjs";

async function guarded(t, { hasKeyring = true, era = "modern", isPlain } = {}) {
  const host = await Host.for(t, { hasKeyring });
  const [server, issuer] = [await host.standIn({ isHosted: true, era }), await host.open(new Issuer())];
  issuer.isPlain = isPlain;
  issuer.guard(server);
  return { host, server, issuer };
}

async function signedIn(t, options) {
  const { host, server, issuer } = await guarded(t, options);
  const { status, stderr } = await host.tryAdding(server.way);
  assert.equal(status, 0, stderr);
  return { host, server, issuer, app: await host.app() };
}

// Few at once, since Keylend takes a keychain that is slow to answer for a locked one.
describe("signing in", { concurrency: 2 }, () => {
  for (const [era, isPlain] of [
    ["legacy", false],
    ["modern", false],
    ["modern", true],
  ]) {
    test(`to a ${isPlain ? "plain " : ""}${era} server: a rejected token is renewed, and none leaks`, async (t) => {
      const { host, server, issuer, app } = await signedIn(t, { era, isPlain });
      server.on.read = ({ headers }) => saying(headers.authorization);
      assert.deepEqual([await app.call("notes_read"), issuer.renewals], ["Bearer •••", []]);
      for (const renewals of [1, 2]) {
        issuer.accessTokens.clear();
        assert.deepEqual([await app.call("notes_read"), issuer.renewals.length], ["Bearer •••", renewals]);
      }
      assert.deepEqual(server.called, ["read", "read", "read"]);
      const back = issuer.requests.find(({ url }) => url.pathname === "/authorize").url.searchParams;
      await assert.rejects(fetch(back.get("redirect_uri")), (error) => error.cause.code === "ECONNREFUSED");
      await host.assertKept(...issuer.issued);
      await host.must("source remove notes");
      assert.deepEqual(await host.keyring.secrets(), []);
    });
  }

  test("a token that has run out is renewed before it is sent", async (t) => {
    const { host, server, issuer } = await signedIn(t);
    const [old] = issuer.accessTokens;
    host.fakeClock()(2);
    server.site.requests.length = 0;
    assert.equal(await (await host.app()).call("notes_add"), "did add");
    assert.equal(issuer.renewals.length, 1);
    assert.ok(!server.site.requests.some(({ headers }) => headers.authorization?.includes(old)));
  });

  test("a pause during a renewal stops the change that was waiting for it", async (t) => {
    const { host, server, issuer, app } = await signedIn(t);
    assert.equal(await app.call("notes_read"), "did read");
    issuer.accessTokens.clear();
    issuer.intercept = ({ url }) => void (url.pathname === "/token" && host.json("pause"));
    assert.match(await app.call("notes_add"), /^session_frozen:/);
    assert.deepEqual([server.called, issuer.renewals.length], [["read"], 1]);
  });

  test("several processes at once spend a refresh token only once", async (t) => {
    const { host, server, issuer, app } = await signedIn(t);
    const apps = [app, await host.app(), await host.app()];
    for (const renewals of [1, 2]) {
      issuer.accessTokens.clear();
      const answers = await Promise.all([...apps, ...apps].map((app) => app.call("notes_add")));
      assert.deepEqual([answers, issuer.renewals.length], [Array(6).fill("did add"), renewals]);
    }
    assert.equal(server.called.length, 12);
  });

  test("when renewal is refused, signing in again mends a running app", async (t) => {
    const { host, server, issuer, app } = await signedIn(t);
    assert.equal(await app.call("notes_read"), "did read");
    issuer.accessTokens.clear();
    issuer.refreshTokens.clear();
    assert.match(await app.call("notes_add"), /^server_unavailable:.*sign in again/);
    assert.match((await host.runAsync("source review notes")).stderr, /sign in/);
    await host.must("source sign-in notes");
    assert.equal(await app.call("notes_add"), "did add");
    assert.deepEqual([server.called, (await host.keyring.secrets()).length], [["read", "add"], 1]);
  });

  test("an issuer that is down for a while costs no sign-in", async (t) => {
    const { issuer, app } = await signedIn(t);
    assert.equal(await app.call("notes_read"), "did read");
    issuer.accessTokens.clear();
    for (const isDown of [({ url }) => url.pathname === "/token", () => true]) {
      issuer.intercept = (request, response) => isDown(request) && answer(response, 503);
      assert.match(await app.call("notes_read"), /^server_unavailable:/);
    }
    issuer.intercept = () => {};
    assert.equal(await app.call("notes_read"), "did read");
  });

  test("a refresh token goes only to the issuer that gave it", async (t) => {
    const { host, server, issuer, app } = await signedIn(t);
    assert.equal(await app.call("notes_read"), "did read");
    const [elsewhere, another] = [await host.open(new Site()), await host.open(new Issuer())];
    issuer.accessTokens.clear();
    issuer.intercept = ({ url }, response) =>
      url.pathname === "/token" && answer(response, 307, {}, { location: `${elsewhere.origin}/token` });
    assert.match(await app.call("notes_read"), /^server_unavailable:/);
    another.guard(server);
    assert.match(await app.call("notes_read"), /^server_unavailable:/);
    another.metadata = { issuer: issuer.origin };
    assert.match(await app.call("notes_read"), /^server_unavailable:/);
    assert.deepEqual([elsewhere.requests, another.renewals], [[], []]);
  });

  for (const [what, arrange, why] of [
    ["is turned down", (issuer) => (issuer.consents = false), /turned down \(access_denied\)/],
    ["allows no new apps", (issuer) => (issuer.metadata = { registration_endpoint: undefined }), /new apps register/],
    ["has no web page", (issuer) => (issuer.metadata = { authorization_endpoint: "notes:sign-in" }), /Signing in/],
    ["gives a useless token", (issuer) => (issuer.accessTokens.has = () => false), /accepted none/],
  ]) {
    test(`a sign-in that ${what} adds nothing`, async (t) => {
      const { host, server, issuer } = await guarded(t);
      arrange(issuer);
      assert.match((await host.tryAdding(server.way)).stderr, why);
      assert.deepEqual([await host.must("source list"), await host.keyring.secrets()], [[], []]);
    });
  }

  test("with no keychain, a sign-in is kept nowhere", async (t) => {
    const { host, server, issuer } = await guarded(t, { hasKeyring: false });
    assert.match((await host.tryAdding(server.way)).stderr, /keychain/i);
    assert.deepEqual(await host.must("source list"), []);
    await host.assertKept(...issuer.issued);
  });
});
