import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { certify } from "../support/certificates.mjs";
import { Proxy } from "../support/databases/proxy.mjs";
import { ANA, DELETE, READ, refused, SERVERS, sharedServers, Shop, succeeded } from "../support/databases/shop.mjs";
import { Keyring } from "../support/keyring.mjs";
import { sql } from "../support/programs.mjs";

const plain = sharedServers();
const encrypted = sharedServers({ tls: "required", certificateNames: "IP:127.0.0.1" });
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

async function withKeyring(t, server) {
  const shop = await Shop.bare(t, server);
  shop.keyring = await Keyring.for(t);
  Object.assign(shop.env, shop.keyring.env);
  return shop;
}

function write(shop, name, content) {
  writeFileSync(join(shop.home, name), content);
  return name;
}

function assertNowhere(shop, secret, ...texts) {
  const files = readdirSync(shop.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { parentPath, name } of files) assert.ok(!readFileSync(join(parentPath, name)).includes(secret), name);
  for (const text of texts) assert.ok(!text.includes(secret), text);
}

/** A sign-in starts with the user's name, and nothing that comes of the password is sent before that. */
const sawSignIn = (proxy, shop) => proxy.received.includes(shop.database.user);

for (const engine of SERVERS) {
  test(`${engine}: a password goes to the keychain and nowhere else, and leaves with its database`, async (t) => {
    const shop = await withKeyring(t, plain(engine));
    const [{ password }, before] = [shop.database, shop.dump()];
    shop.proxy = await Proxy.for(t, shop.server);
    const wrong = await shop.add(shop.url(), [], { input: `${password}x` });
    refused(wrong, /didn't accept the user name and password/);
    assert.deepEqual([await shop.keyring.secrets(), shop.json("source list")], [[], []]);

    const added = await shop.add(shop.url(), [], { input: `${password}\r\n` });
    assert.match(succeeded(added), /Added “shop”/);
    assert.deepEqual(
      (await shop.keyring.secrets()).map((secret) => secret.endsWith(password)),
      [true],
    );
    const agent = await shop.agent();
    assert.equal(await agent.query(READ), ANA);
    const told = [await agent.query(DELETE), await agent.call("db_get_database"), JSON.stringify(shop.desk.prompts)];
    assert.equal(await shop.settledTo(before), "undone");
    const printed = [wrong, added, shop.run("activity --json"), shop.run("source list --json")];
    const given = ["cmdline", "environ"].map((name) => readFileSync(`/proc/${agent.pid}/${name}`, "utf8"));
    assertNowhere(shop, password, ...told, ...given, ...printed.map(({ stdout, stderr }) => stdout + stderr));

    const { connections } = shop.proxy;
    succeeded(await shop.runAsync("source remove shop"));
    assert.deepEqual([await shop.keyring.secrets(), shop.proxy.connections, shop.dump()], [[], connections, before]);
    assert.match(await agent.query(READ), /^not_found:/);
  });

  test(`${engine}: adding again replaces the password, for a running server too`, async (t) => {
    const shop = await withKeyring(t, plain(engine));
    const { server, database } = shop;
    const who = engine === "postgres" ? database.user : `${database.user}@'127.0.0.1'`;
    const set = (to) =>
      server.adminSql(`ALTER USER ${who} ${engine === "postgres" ? "PASSWORD" : "IDENTIFIED BY"} '${to}'`);
    succeeded(await shop.add(shop.url()));
    const [agent, password] = [await shop.agent(), " pä$s #/?@:%41 "];
    set(password);
    t.after(() => set(database.password));
    assert.match(await agent.query(READ), /^database_sign_in:.*Nothing was changed/);
    refused(await shop.add(shop.url()), /didn't accept/);
    assert.ok((await shop.keyring.secrets())[0].endsWith(database.password));

    succeeded(await shop.add(shop.url(), [], { input: password }));
    assert.deepEqual(
      (await shop.keyring.secrets()).map((secret) => secret.endsWith(password)),
      [true],
    );
    assert.equal(await agent.query(READ), ANA);
    succeeded(await shop.add(shop.url(), ["--password-file", write(shop, "password", password)]));
    assert.deepEqual([await shop.keyring.secrets(), shop.json("source list").length], [[], 1]);
  });

  test(`${engine}: editing the state sends a stored password nowhere else, and no less safely`, async (t) => {
    const shop = await withKeyring(t, encrypted(engine));
    const [own, other] = [await Proxy.for(t, shop.server), await Proxy.for(t, shop.server)];
    succeeded(await shop.add(shop.url(own), ["--ca-file", shop.server.caFile]));
    const [agent, state, { connections }] = [await shop.agent(), join(shop.state, "state.db"), own];
    const [{ kind }] = sql(state, "SELECT kind FROM sources");
    const edit = (change) =>
      sql(state, `UPDATE sources SET kind = '${JSON.stringify({ ...JSON.parse(kind), ...change })}'`);
    const authority = certify(shop.home, "other").cert.toString();
    for (const change of [
      { port: other.port },
      { host: "localhost" },
      { tls: { kind: "off" } },
      { tls: { kind: "verified", authority } },
      { tls: { kind: "verified", authority: null } },
    ]) {
      edit(change);
      assert.match(await agent.query(READ), /^password_unavailable:.*not sent/);
    }
    assert.deepEqual([other.connections, own.connections], [0, connections]);
    edit({});
    assert.equal(await agent.query(READ), ANA);
  });

  test(`${engine}: with no keychain, a password can come from a variable or a file`, async (t) => {
    const shop = await Shop.bare(t, plain(engine));
    const { password } = shop.database;
    refused(await shop.add(shop.url()), /no keychain.*--password-file/s);
    refused(await shop.add(shop.url(), ["--no-password"]), /didn't accept/);
    refused(await shop.add(shop.url(), ["--password-env", "PW"]), /variable PW, which is not set/);
    refused(await shop.add(shop.url(), ["--password-file", "absent"]), /file can't be read: .*no such file/i);
    refused(await shop.add(shop.url(), ["--password-file", write(shop, "empty", "\n")]), /file is empty/);
    assert.deepEqual(shop.json("source list"), []);

    succeeded(await shop.add(shop.url(), ["--password-env", "PW"], { env: { PW: password } }));
    const agent = await shop.agent();
    assert.match(await agent.query(READ), /^password_unavailable:.*PW/);
    for (const content of [`${password}\n`, `\uFEFF${password}\r\n \r\n`, utf16(`${password}\r\n`)]) {
      succeeded(await shop.add(shop.url(), ["--password-file", write(shop, "password", content)]));
    }
    assert.equal(await agent.query(READ), ANA);
    rmSync(join(shop.home, "password"));
    assertNowhere(shop, password);
  });

  test(`${engine}: a URL is taken as providers show it, but never with its password`, async (t) => {
    const shop = await Shop.bare(t, plain(engine));
    const [url, secret] = [shop.url(), "s3cr3t"];
    const run = (...words) => shop.runAsync(["source", "add", shop.kind, ...words], { input: shop.database.password });
    const holding = (password) => shop.url({ user: `tester:${password}` });
    const awkward = [secret, `${secret}#1`, `1/${secret}`, `${secret}?a=b`, `a@${secret}`].map((one) => [holding(one)]);
    for (const words of [...awkward, [`${url}?password=${secret}`], ["psql", holding(secret)]]) {
      const outcome = await run(...words, "--json");
      refused(outcome, /password/);
      assertNowhere(shop, secret, outcome.stdout, outcome.stderr);
    }
    shop.env.PW = shop.database.password;
    const long = engine === "postgres" ? url.replace("postgres", "postgresql") : url.replace("mysql", "mariadb");
    for (const pasted of [
      `DATABASE_URL="${long}?schema=public&connection_limit=5"`,
      `psql '${url}?sslmode=disable'`,
      `jdbc:${long.replace("tester@", "")}?user=tester&useSSL=false`,
      ` ${url.replace("://", "+driver://")}\n`,
    ]) {
      succeeded(await run(pasted, "--password-env", "PW"));
    }
    assert.equal(shop.json("source list").length, 1);
    refused(await run(`${url}9999`, "--password-env", "PW"), /no database of that name/);
  });

  test(`${engine}: deleting a database only detaches it, and is undone unless its password has gone`, async (t) => {
    const shop = await withKeyring(t, plain(engine));
    await shop.addAs(shop.database);
    shop.id = shop.token("--caps resource:read,resource:delete,data:read").id;
    const [agent, before] = [await shop.agent(), shop.dump()];
    assert.match(await agent.call("db_delete_database"), /left where it is/);
    assert.match(await agent.query(READ), /^not_found:/);
    succeeded(await shop.undo((await shop.undoable())[0]));
    assert.equal(await agent.query(READ), ANA);

    succeeded(await shop.add(shop.url()));
    await agent.call("db_delete_database");
    assert.match(shop.desk.prompts[1].notes.join(" "), /can't undo this: it forgets the password/);
    assert.deepEqual([await shop.undoable(), await shop.keyring.secrets(), shop.dump()], [[], [], before]);
  });

  test(`${engine}: TLS is verified against a CA file in any usual form, which need not stay`, async (t) => {
    const shop = await Shop.bare(t, encrypted(engine));
    const [pem, before] = [readFileSync(shop.server.caFile, "utf8"), shop.dump()];
    shop.env.PW = shop.database.password;
    const add = (content) => shop.add(shop.url(), ["--password-env", "PW", "--ca-file", write(shop, "ca", content)]);
    for (const content of ["", "not one", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"]) {
      refused(await add(content), /CA file can't be used: it holds no certificate/);
    }
    const [windows, bundle] = [pem.replaceAll("\n", "\r\n"), `Two:\n${certify(shop.home, "other").cert}${pem}`];
    for (const content of [pem, `\uFEFF${windows}`, utf16(windows), bundle, new X509Certificate(pem).raw]) {
      succeeded(await add(content));
    }
    rmSync(join(shop.home, "ca"));
    assert.equal(shop.json("source list")[0].encrypted, true);
    await (await shop.agent()).query(DELETE);
    assert.equal(await shop.settledTo(before), "undone");
  });

  test(`${engine}: no sign-in is tried with a server that can't be verified`, async (t) => {
    const [shop, bare] = [await Shop.bare(t, encrypted(engine)), await Shop.bare(t, plain(engine))];
    const [right, wrong] = [
      ["--ca-file", shop.server.caFile],
      ["--ca-file", "other.pem"],
    ];
    certify(shop.home, "other");
    for (const [who, host, option, more, why] of [
      [shop, "127.0.0.1", "?sslmode=require", [], /UnknownIssuer|authority/],
      [shop, "127.0.0.1", "", wrong, /UnknownIssuer|authority/],
      [shop, "localhost", "", right, /not valid for name/],
      [bare, "127.0.0.1", "", right, /doesn't offer encryption.*--no-tls/s],
    ]) {
      const proxy = await Proxy.for(t, who.server);
      const outcome = await who.add(who.url({ host, port: proxy.port }) + option, more);
      refused(outcome, /password was not sent/);
      assert.match(outcome.stderr, why);
      assert.ok(proxy.connections > 0 && !sawSignIn(proxy, who));
      assert.deepEqual(who.json("source list"), []);
    }
    refused(await shop.add(shop.url()), /only encrypted connections.*--ca-file/s);
  });
}

test("a user who needs no password is added with none", async (t) => {
  const shop = await Shop.bare(t, plain("mariadb"));
  shop.server.adminSql(`CREATE USER open@'127.0.0.1'; GRANT SELECT ON ${shop.database.name}.* TO open@'127.0.0.1'`);
  succeeded(await shop.add(shop.url({ user: "open" }), ["--no-password"]));
  assert.equal(await (await shop.agent()).query(READ), ANA);
});
