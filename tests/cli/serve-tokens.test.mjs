// The token API, which follows prorm's wire for wire.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { absent, Host } from "../support/servers/host.mjs";
import { CALL, CAPABILITIES, CLIENTS, READING, Serving, verdict, WRITING } from "../support/serving.mjs";
import { FIRST_ORDER } from "../support/wire.mjs";

const DAY = 86_400_000;
const ADD_ONE = { insert: { into: "orders", rows: [{ id: 90_001 }] } };
const reads = async (caller, id = "shop") => verdict(await caller.query(FIRST_ORDER, { id }));
const clientsOf = async (session) => (await session.get(CLIENTS)).json.clients;

test("prorm's curl examples give their documented shapes", async (t) => {
  const server = await Serving.for(t);
  const session = await server.session();
  const curl = (path, token, body) => {
    const sending = body ? ["-H", "Content-Type: application/json", "-d", body] : [];
    const words = ["-s", server.url + path, "-H", `Authorization: Bearer ${token}`, ...sending];
    return JSON.parse(execFileSync("curl", words, { env: server.host.env }));
  };
  const order = `{"clientName":"Claude Desktop","caps":["resource:read","data:read","billing:read"],"expiresInDays":30,"label":"laptop"}`;
  const { token, client, ...rest } = curl(CLIENTS, session.token, order);
  const { id, clientId, createdAt, expiresAt } = client;
  const caps = ["billing:read", "data:read", "resource:read"];
  assert.match(token, /^keylend_dt_[\w-]{43}$/);
  assert.match(`${id} ${clientId}`, /^([\da-f-]{36}) (?!\1)[\da-f-]{36}$/);
  for (const time of [createdAt, expiresAt]) assert.equal(new Date(time).toISOString(), time);
  const unset = { resource: null, teamId: null, lastSeenAt: null, revokedAt: null, revokedReason: null };
  const named = { id, clientId, clientName: "Claude Desktop", label: "laptop" };
  assert.deepEqual([client, rest], [{ ...named, caps, createdAt, expiresAt, ...unset }, {}]);
  assert.deepEqual(curl(CLIENTS, session.token), { clients: [client] });

  const own = curl("/me/capabilities", session.token);
  assert.deepEqual(Object.keys(own).sort(), ["capabilitiesVersion", "caps", "dormant", "session", "tier"]);
  assert.ok(own.caps.includes("mcp:clients") && !own.caps.some((cap) => cap.startsWith("admin:")));
  assert.deepEqual(curl(CAPABILITIES, token), {
    tier: "user",
    caps,
    dormant: [],
    session: { kind: "delegated", binding: "bearer", expiresAt: own.session.expiresAt },
    client: { id: clientId, name: "Claude Desktop" },
    resource: null,
    tools: await server.as(token).tools(),
    capabilitiesVersion: 1,
  });

  const call = `{"tool":"prorm_run_query","arguments":{"id":"shop","query":{"select":{"from":"orders","where":{"status":"paid"},"limit":5}}}}`;
  const statuses = curl(CALL, token, call).rows.map((row) => row[1]);
  assert.deepEqual(statuses, Array(5).fill("paid"));
  assert.ok((await clientsOf(session))[0].lastSeenAt >= createdAt);
  await server.stop();
  assert.ok(
    ![server.stderr, ...server.host.files().map((path) => readFileSync(path))].some((it) => it.includes(token)),
  );
});

test("the token API", async (t) => {
  const server = await Serving.for(t);
  const { host } = server;
  await server.addDatabase("other");
  await host.add();
  const owner = await server.session();
  const order = async (more, session = owner) =>
    verdict(await session.post(CLIENTS, { clientName: "Agent", caps: READING, ...more }));

  await t.test("refuses each bad order with its code, and makes nothing", async () => {
    const masked = `session:manage device:manage access-rule:read access-rule:* behaviour:* billing:manage
      team:manage-members mcp:clients device:manage-members session:manage-members`.split(/\s+/);
    const refusals = {
      "400 not_delegable": masked.map((cap) => ({ caps: ["data:read", cap] })),
      "400 admin_not_delegable": [{ caps: ["admin:users"] }, { caps: ["admin:*"] }],
      "400 unknown_capability": ["data:eat", "*", "", "data:read,data:write"].map((cap) => ({ caps: [cap] })),
      "400 teams_not_supported": [{ teamUuid: "0b9f3c52-6d1e-4a7b-8c20-5e4f1a9d7c36" }],
      "400 invalid_request": [
        ...[undefined, "", "x".repeat(81), "two\nlines", 7].map((clientName) => ({ clientName })),
        ...[undefined, [], "data:read"].map((caps) => ({ caps })),
        ...[0, 31, -1, 1.5, "7"].map((expiresInDays) => ({ expiresInDays })),
        ...["shop", { id: "shop" }, { kind: "table", id: "shop" }].map((resource) => ({ resource })),
        { resources: { kind: "database", id: "shop" } },
      ],
      "404 resource_not_found": [
        { resource: { kind: "database", id: "absent" } },
        { resource: { kind: "store", id: "shop" } },
      ],
    };
    for (const [refusal, orders] of Object.entries(refusals)) {
      for (const more of orders) assert.equal(await order(more), refusal, JSON.stringify(more));
    }
    assert.deepEqual(await clientsOf(owner), []);
  });

  await t.test("takes a namespace, a number of days, and null for what is optional", async () => {
    const { client } = await owner.mint(["data:*"], { expiresInDays: 7, teamUuid: null, resource: null, label: null });
    assert.deepEqual(client.caps, ["data:read", "data:write"]);
    assert.equal(Date.parse(client.expiresAt) - Date.parse(client.createdAt), 7 * DAY);
  });

  await t.test("takes only a session on a session's routes, and only a token on a token's", async () => {
    const agent = await owner.mint();
    for (const caller of [server, agent]) {
      const answers = [
        caller.get(CLIENTS),
        caller.get("/me/capabilities"),
        caller.send("DELETE", `${CLIENTS}/${agent.id}`),
      ];
      const verdicts = [...(await Promise.all(answers)).map(verdict), await order({}, caller)];
      assert.deepEqual(verdicts, Array(4).fill("401 unauthenticated"));
    }
    for (const caller of [server, owner, server.as("keylend_dt_other"), server.as("other")]) {
      assert.deepEqual(
        [verdict(await caller.get(CAPABILITIES)), await reads(caller)],
        Array(2).fill("401 token_invalid"),
      );
    }
  });

  await t.test("refuses each bad call with its code", async () => {
    const agent = await owner.mint();
    const [forbidden, unknown] = [await agent.call("db_delete_database"), await agent.call("db_absent")];
    assert.equal(verdict(forbidden), "404 tool_not_found");
    assert.equal(forbidden.text, unknown.text.replace("db_absent", "db_delete_database"));
    assert.equal(verdict(await agent.call("prorm_delete_database")), "404 tool_not_found");
    assert.equal(verdict(await agent.query(ADD_ONE)), "403 capability_missing");
    assert.equal(verdict(await agent.query({ select: { from: "orders", wher: {} } })), "400 invalid_arguments");
    for (const body of ["{", "[]", {}, { tool: "docs_pages", args: {} }, '{"tool":"a","tool":"docs_pages"}']) {
      assert.equal(verdict(await agent.post(CALL, body)), "400 invalid_request");
    }
    assert.deepEqual(server.orders(90_001), []);
  });

  await t.test("gives a server's whole result", async () => {
    const { json } = await (await owner.mint()).call("notes_read");
    assert.deepEqual(json, { content: [{ type: "text", text: "did read" }] });
  });

  await t.test("keeps a locked token to its resource", async () => {
    const resource = { kind: "database", id: "shop" };
    const agent = await owner.mint(READING, { resource });
    assert.deepEqual([agent.client.resource, (await agent.get(CAPABILITIES)).json.resource], [resource, resource]);
    assert.equal(await reads(agent), "200");
    assert.deepEqual([await reads(agent, "other"), await reads(agent, "absent")], Array(2).fill("404 tool_not_found"));
    for (const tool of ["db_list_databases", "notes_read"]) assert.equal(await agent.use(tool), absent(tool));
    const noter = await owner.mint(READING, { resource: { kind: "store", id: "notes" } });
    assert.deepEqual([await noter.use("notes_read"), await reads(noter)], ["did read", "404 tool_not_found"]);
  });

  await t.test("lends nothing that the session lacks", async () => {
    for (const terms of ["--source shop", "--resource shop"]) {
      const session = await server.session("Reader", `--preset read ${terms}`);
      assert.equal(await order({ caps: WRITING }, session), "403 capability_missing");
      assert.equal(await order({ resource: { kind: "database", id: "other" } }, session), "404 resource_not_found");
      const agent = await session.mint(["data:*"]);
      assert.deepEqual([agent.client.caps, await reads(agent)], [["data:read"], "200"]);
      assert.match(await reads(agent, "other"), /^404/);
    }
  });

  await t.test("takes from a token at once what its session loses", async () => {
    const session = await server.session("Narrowed", "--preset write");
    const agent = await session.mint(WRITING);
    assert.deepEqual([await reads(agent), await reads(agent, "other")], ["200", "200"]);
    await host.must(`mcp clients edit ${session.id} --preset read --source shop --table shop products`);
    assert.deepEqual((await agent.get(CAPABILITIES)).json.caps, ["data:read", "resource:read"]);
    assert.equal(verdict(await agent.query(ADD_ONE)), "403 capability_missing");
    assert.equal(verdict(await agent.query({ select: { from: "products" } })), "200");
    for (const id of ["shop", "other"]) assert.match(await reads(agent, id), /^4/);
    await host.must(`sessions revoke ${session.id} --yes`);
    assert.deepEqual([await reads(agent), await order({}, session)], ["401 token_revoked", "401 session_revoked"]);
  });

  await t.test("answers 423 while a token, its session or everything is paused", async () => {
    const agent = await owner.mint();
    for (const whose of [` --client ${agent.id}`, ` --client ${owner.id}`, ""]) {
      await host.must(`pause${whose}`);
      assert.deepEqual(
        [await reads(agent), verdict(await agent.get(CAPABILITIES))],
        Array(2).fill("423 session_frozen"),
      );
      assert.equal(verdict(await owner.get(CLIENTS)), whose.includes(agent.id) ? "200" : "423 session_frozen");
      await host.must(`resume${whose}`);
      assert.equal(await reads(agent), "200");
    }
  });

  await t.test("revokes an account's own tokens and no others", async () => {
    const [agent, local, stranger] = [await owner.mint(), await server.agent(), await server.session("Stranger")];
    const revoke = (session, { id }) => session.send("DELETE", `${CLIENTS}/${id}`);
    assert.deepEqual(await clientsOf(stranger), []);
    for (const other of [agent, local, owner, stranger, { id: "absent" }]) {
      assert.equal(verdict(await revoke(stranger, other)), "404 client_not_found");
    }
    const { client } = (await revoke(owner, agent)).json;
    assert.ok(client.id === agent.id && client.revokedAt && client.revokedReason);
    assert.deepEqual([await reads(agent), await reads(local)], ["401 token_revoked", "200"]);
    assert.deepEqual((await revoke(owner, agent)).json, { client });
  });

  await t.test("ends an account's least recently used token to make a sixth", async () => {
    const [desk, laptop] = [await server.session("Ana"), await server.session("ana")];
    const [others, agents] = [[await server.agent(), await owner.mint()], []];
    for (const session of [desk, laptop, desk, laptop, desk]) agents.push(await session.mint());
    for (const at of [2, 4, 0, 3, 1]) await reads(agents[at]);
    agents.push(await laptop.mint());
    const verdicts = await Promise.all([...agents, ...others].map((agent) => reads(agent)));
    assert.deepEqual(verdicts, Array(8).fill("200").with(2, "401 token_revoked"));
    await Promise.all(agents.map(() => desk.mint()));
    assert.equal((await clientsOf(desk)).filter(({ revokedAt }) => !revokedAt).length, 5);
  });

  await t.test("gives a token the end date that it really has", async () => {
    const agent = await (await server.session("Brief", "--days 1")).mint();
    assert.equal(agent.client.expiresAt, (await agent.get(CAPABILITIES)).json.session.expiresAt);
  });

  await t.test("lets a token use a database that it has just created", async () => {
    const agent = await (await server.session("Maker")).mint([...READING, "resource:provision"]);
    const created = await agent.call("db_create_database", { name: "fresh", engine: "sqlite" });
    assert.equal(verdict(created), "200", created.text);
    assert.equal(verdict(await agent.call("db_get_database", { id: "fresh" })), "200");
  });

  await t.test("counts making a token as its session's signing in", async () => {
    const session = await server.session("New");
    await session.mint();
    await server.stop();
    assert.ok((await host.must("sessions list")).find(({ id }) => id === session.id).lastContactAt);
  });
});

test("a token ends on its date, after seven idle days, or with its session", async (t) => {
  const host = await Host.for(t);
  await host.must("source add sample");
  const setAhead = host.fakeClock();
  const server = await Serving.start(t, host);
  const [session, brief] = [await server.session(), await server.session("Brief", "--days 1")];
  const agents = [await session.mint(READING, { expiresInDays: 1 }), await brief.mint(), await session.mint()];
  setAhead(25);
  const verdicts = await Promise.all(agents.map((agent) => reads(agent)));
  assert.deepEqual(verdicts, ["401 token_expired", "401 token_expired", "200"]);
  assert.equal(verdict(await brief.get(CLIENTS)), "401 token_expired");
  setAhead(9 * 24);
  assert.deepEqual([await reads(agents[2]), verdict(await session.get(CLIENTS))], ["401 token_expired", "200"]);
});

test("renewing a session that had ended does not give its account more than five live tokens", async (t) => {
  const host = await Host.for(t);
  const setAhead = host.fakeClock();
  const server = await Serving.start(t, host);
  const mintFive = (session) => Promise.all(Array.from({ length: 5 }, () => session.mint()));
  const lapsed = await server.session("Ana", "--days 1");
  const agents = await mintFive(lapsed);
  setAhead(25);
  agents.push(...(await mintFive(await server.session("Ana"))));
  await host.must(`mcp clients renew ${lapsed.id}`);
  const answers = await Promise.all(agents.map((agent) => agent.get(CAPABILITIES)));
  assert.equal(answers.filter(({ status }) => status === 200).length, 5);
});
