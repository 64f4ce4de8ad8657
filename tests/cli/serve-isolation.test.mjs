// Callers who share one server, and the MCP servers behind it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { absent, Host, looks, saying, SILENCE, until } from "../support/servers/host.mjs";
import { Serving, verdict } from "../support/serving.mjs";
import { FIRST_ORDER } from "../support/wire.mjs";

const QUESTION = { message: "Who?", requestedSchema: { type: "object", properties: { who: { type: "string" } } } };

test("what one token has read stays hidden from another", async (t) => {
  const server = await Serving.for(t);
  const [wide, narrow] = [await server.agent(), await server.agent("--preset read --column shop customers name")];
  const everything = async (agent) => {
    const answers = [agent.call("db_get_database", { id: "shop" }), agent.query({ select: { from: "customers" } })];
    return (await Promise.all(answers)).map(({ text }) => text).join();
  };
  for (let round = 0; round < 2; round += 1) {
    assert.match(await everything(wide), /email/);
    assert.doesNotMatch(await everything(narrow), /email/);
  }
  const limited = await server.agent("--preset read --table shop products");
  assert.equal(verdict(await wide.query(FIRST_ORDER)), "200");
  const [hidden, never] = [await limited.query(FIRST_ORDER), await limited.query({ select: { from: "ordure" } })];
  assert.equal(hidden.text, never.text.replaceAll("ordure", "orders"));
});

for (const [era, theirs] of [
  ["legacy", "modern"],
  ["modern", "legacy"],
]) {
  test(`two ${era} callers of a ${theirs} server`, async (t) => {
    const host = await Host.for(t);
    const notes = await host.add({ era: theirs, tools: [looks("read"), looks("slow"), looks("ask")] });
    Object.assign(notes.on, { slow: SILENCE, ask: notes.asking(QUESTION) });
    const server = await Serving.start(t, host);
    const agents = [await server.agent(), await server.agent()];
    const capabilities = { elicitation: { form: {} } };
    const clients = await Promise.all(agents.map((agent) => server.connect(agent, { era, capabilities })));

    await t.test("each hear only their own progress, from their own copy of it", async () => {
      const heard = [[], []];
      const calls = clients.map((client, at) => {
        const onprogress = ({ progress }) => heard[at].push(progress);
        return client.callTool({ name: "notes_slow", arguments: { at } }, { onprogress });
      });
      await until("both calls", () => notes.called.length === 2);
      const requests = notes.got("tools/call");
      assert.notEqual(requests[0].peer, requests[1].peer);
      for (const { notify, params } of requests) {
        notify("notifications/progress", { progressToken: params._meta.progressToken, progress: params.arguments.at });
      }
      await until("the progress", () => heard.flat().length === 2);
      for (const { reply, params } of requests) reply(saying(`for ${params.arguments.at}`));
      const texts = (await Promise.all(calls)).map(({ content }) => content[0].text);
      assert.deepEqual({ heard, texts }, { heard: [[0], [1]], texts: ["for 0", "for 1"] });
    });

    await t.test("each answer only their own question", async () => {
      const asked = [];
      const calls = clients.map(async (client, at) => {
        client.setRequestHandler("elicitation/create", async () => {
          asked.push(at);
          await until("both questions", () => asked.length === 2);
          return { action: "accept", content: { who: `caller ${at}` } };
        });
        return JSON.parse((await client.callTool({ name: "notes_ask" })).content[0].text).content.who;
      });
      assert.deepEqual(await Promise.all(calls), ["caller 0", "caller 1"]);
    });
  });
}

test("a server behind the gate", async (t) => {
  const host = await Host.for(t);
  const notes = await host.add({ isHosted: true, era: "modern", tools: [looks("read"), looks("slow"), looks("ask")] });
  Object.assign(notes.on, { slow: SILENCE, ask: notes.asking(QUESTION) });
  const server = await Serving.start(t, host);
  const session = await server.session();
  const [agent, other] = [await session.mint(), await session.mint()];
  const begin = async (start) => {
    notes.forget();
    const answer = start();
    return { answer, request: await until("the call", () => notes.got("tools/call")[0]) };
  };
  const cancel = (caller) =>
    caller.post("/mcp", { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } });

  await t.test("is absent for a token that does not have it, or that tool", async () => {
    assert.equal(await agent.use("notes_read"), "did read");
    for (const terms of ["--preset docs", "--preset read --without notes_read"]) {
      assert.equal(await (await server.agent(terms)).use("notes_read"), absent("notes_read"));
    }
    assert.deepEqual(notes.called, ["read"]);
  });

  await t.test("goes on with a call when another token cancels its id", async () => {
    const { answer, request } = await begin(() => agent.use("notes_slow"));
    for (const caller of [other, session, server]) assert.equal((await cancel(caller)).status, 202);
    request.reply(saying("done"));
    assert.equal(await answer, "done");
  });

  await t.test("goes on with a call when another AI app with the same token cancels its own", async () => {
    const [first, second] = [
      await server.connect(agent, { era: "legacy" }),
      await server.connect(agent, { era: "legacy" }),
    ];
    const stop = new AbortController();
    const kept = await begin(() => first.callTool({ name: "notes_slow" }).catch((error) => saying(error.message)));
    const dropped = await begin(() => second.callTool({ name: "notes_slow" }, { signal: stop.signal }).catch(SILENCE));
    stop.abort();
    await until("the cancellation", () => notes.isCancelled(dropped.request));
    kept.request.reply(saying("done"));
    assert.equal((await kept.answer).content[0].text, "done");
  });

  await t.test("is told when a caller hangs up, on either route", async () => {
    for (const way of ["use", "call"]) {
      const stop = new AbortController();
      const { answer, request } = await begin(() => agent[way]("notes_slow", {}, { signal: stop.signal }));
      stop.abort();
      await assert.rejects(answer);
      await until("the cancellation", () => notes.isCancelled(request));
    }
  });

  await t.test("takes an answer only from the token that it asked", async () => {
    const ask = async (caller, more) =>
      (await caller.modern("tools/call", { name: "notes_ask", ...more }, { capabilities: { elicitation: {} } })).json;
    const { requestState, inputRequests } = (await ask(agent)).result;
    const saysSo = (action) => ({ requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action } } });
    assert.equal((await ask(other, saysSo("cancel"))).error.code, -32602);
    assert.equal((await ask(agent, saysSo("decline"))).result.content[0].text, '{"action":"decline"}');
  });

  await t.test("has its error passed on as 502", async () => {
    const { answer, request } = await begin(() => agent.call("notes_slow"));
    request.fail(-32000, "Out of ink");
    assert.equal(verdict(await answer), "502 server_error");
  });

  await t.test("never sees a caller's token or headers", async () => {
    assert.equal(await session.use("notes_read", {}, { headers: { cookie: "crumb" } }), "did read");
    const seen = JSON.stringify(notes.site.requests);
    assert.doesNotMatch(seen, /keylend_[ds]t_|authorization|crumb/);
  });

  await t.test("may finish a call after the server has been told to stop", async () => {
    const { answer, request } = await begin(() => agent.use("notes_slow"));
    const stopped = server.stop();
    await until("it to stop listening", () => server.get("/health").then(SILENCE, () => true));
    request.reply(saying("done"));
    assert.deepEqual([await answer, await stopped, (await host.outcomes("notes_slow")).at(-1)], ["done", 0, "done"]);
  });
});
