// Approving from afar. Each test looks at what the source holds afterwards.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deleting, ending, Site, statement } from "../support/device.mjs";
import { DEEP, GROUNDS, PERMIT } from "../support/entities.mjs";
import { sql } from "../support/programs.mjs";
import { until } from "../support/servers/host.mjs";
import { verdict } from "../support/serving.mjs";

const APPROVER = "--preset read --approver";
const isEmpty = (requests) => requests.length === 0;
const rows = (device, { digest }, offset = 0) => device.post("/klock/approvals/rows", { digest, sample: 0, offset });

test("at a server with no screen", async (t) => {
  const site = await Site.for(t);
  const { server, host } = site;
  await server.addDatabase("other");
  const { store } = await host.must(["source", "add", "entities", PERMIT, "--name", "works"]);
  const [ana, bo] = [await site.enrol("Ana"), await site.enrol("Bo", APPROVER)];
  const agent = await server.agent("--preset write");
  const ask = (id, options) => ana.prompted(agent, ...deleting(id), options);
  const repeat = (id, confirm) => agent.query(deleting(id)[1].query, { confirm });
  /** Over the token API, where an approved call runs only when it is repeated. */
  const leave = async (id) => {
    await ana.awaiting(isEmpty);
    const { confirm } = (await repeat(id)).json;
    const [{ prompt }] = await ana.awaiting(([request]) => request?.caller === "away");
    return { prompt, confirm };
  };
  const assertUntouched = async (id, { prompt, result }) => {
    assert.equal(await ending(ana.answer(prompt, false)), "200");
    assert.match(await result, /^declined/);
    assert.deepEqual(server.orders(id), [id]);
  };

  await t.test("nothing runs while no approver is there", async () => {
    assert.match(await agent.use(...deleting(1)), /no approval window/);
    assert.deepEqual(server.orders(1), [1]);
  });

  await t.test("an approver sees the rows, and History names who approved", async () => {
    const { prompt, caller, result } = await ask({ between: [101, 130] });
    assert.match(prompt.question, /^Let Agent delete 30 orders/);
    const last = (await rows(bo, prompt, 28)).json.rows.map(([id]) => id);
    assert.deepEqual([caller, last, server.orders(101, 130)], ["waiting", ["129", "130"], [101, 130]]);
    assert.equal(await ending(bo.answer(prompt, true)), "200");
    assert.deepEqual([JSON.parse(await result).deleted, server.orders(101, 130)], [30, []]);
    assert.equal((await site.recorded(/^Agent deleted 30 orders.*with Bo's approval/))[0].outcome, "approved");
  });

  await t.test("the first answer wins, and History names who declined", async () => {
    const { prompt, result } = await ask(2);
    assert.equal(await ending(bo.answer(prompt, false)), "200");
    assert.equal(await ending(ana.answer(prompt, true)), "409 not_waiting");
    assert.match(await result, /^declined/);
    assert.deepEqual(server.orders(2), [2]);
    assert.equal((await site.recorded(/^Bo didn't let Agent delete 1 order/))[0].outcome, "declined");
  });

  await t.test("an answer counts only from the approval key, for that session and that request", async () => {
    const asked = await ask(3);
    const { prompt } = asked;
    const said = { sid: ana.claims.sid, digest: prompt.digest, approve: true };
    for (const answer of [
      statement("answer", said, ana.key),
      statement("answer", said, bo.approvalKey),
      statement("answer", { ...said, sid: bo.claims.sid }, ana.approvalKey),
      statement("step-up", said, ana.approvalKey),
    ]) {
      assert.equal(await ending(ana.post("/klock/approvals/answer", { answer })), "401 signature_invalid");
    }
    assert.equal(await ending(ana.answer({ digest: "0".repeat(64) }, true)), "409 not_waiting");
    await assertUntouched(3, asked);
  });

  await t.test("an old answer does not approve the same call made again", async () => {
    sql(host.shop, "INSERT INTO orders (id) VALUES (90001)");
    const first = await ask(90_001);
    await ana.answer(first.prompt, true);
    await first.result;
    sql(host.shop, "INSERT INTO orders (id) VALUES (90001)");
    const second = await ask(90_001);
    assert.equal(await ending(ana.answer(first.prompt, true)), "409 not_waiting");
    await assertUntouched(90_001, second);
  });

  await t.test("someone who may not approve neither sees a prompt nor answers it", async () => {
    const [cy, session, asked] = [await site.enrol("Cy", "--no-approver"), await server.session(), await ask(4)];
    for (const answer of [
      cy.post("/klock/approvals", { seen: null }),
      rows(cy, asked.prompt),
      cy.answer(asked.prompt, true),
    ]) {
      assert.equal(await ending(answer), "403 not_an_approver");
    }
    assert.equal((await session.post("/klock/approvals", { seen: null })).status, 401);
    await assertUntouched(4, asked);
  });

  for (const [who, terms] of [
    ["who was not given the source", `${APPROVER} --source other`],
    ["who is locked to another source", `${APPROVER} --resource other`],
    ["from whom part of the source is hidden", `${APPROVER} --table shop orders`],
    ["who may not read data", "--preset docs --approver"],
  ]) {
    await t.test(`an approver ${who} neither sees its prompt nor answers it`, async () => {
      const [di, asked] = [await site.enrol("Di", terms), await ask(5)];
      const seen = [(await di.approvals()).requests.length, await ending(rows(di, asked.prompt))];
      await assertUntouched(5, asked);
      assert.deepEqual(seen, [0, "409 not_waiting"]);
      const again = await ask(5);
      assert.equal(await ending(di.answer(again.prompt, true)), "409 not_waiting");
      await assertUntouched(5, again);
    });
  }

  await t.test("only whoever approved can take it back, until the call runs", async () => {
    const { prompt, confirm } = await leave(6);
    assert.equal(await ending(ana.answer(prompt, true)), "200");
    assert.deepEqual((await bo.approvals()).requests, []);
    assert.equal(await ending(bo.answer(prompt, false)), "409 not_waiting");
    assert.equal(await ending(ana.answer(prompt, false)), "200");
    assert.deepEqual([verdict(await repeat(6, confirm)), server.orders(6)], ["403 declined", [6]]);
  });

  await t.test("a revoked approver's answer is refused", async () => {
    const [ed, asked] = [await site.enrol("Ed", APPROVER), await ask(7)];
    await host.must(`devices revoke ${ed.claims.did} --yes`);
    assert.equal(await ending(ed.answer(asked.prompt, true)), "401 device_revoked");
    await assertUntouched(7, asked);
  });

  await t.test("an approver who is revoked while asking is shown nothing more", async () => {
    const ed = await site.enrol("Ed", APPROVER);
    await ana.awaiting(isEmpty);
    const waiting = ed.post("/klock/approvals", { seen: (await ed.approvals()).version });
    await host.must(`devices revoke ${ed.claims.did} --yes`);
    const asked = await ask(8);
    await assertUntouched(8, asked);
    const { text } = await waiting;
    assert.ok(!text.includes(asked.prompt.digest), text);
  });

  await t.test("an approval does not outlast its approver", async () => {
    const [ed, { prompt, confirm }] = [await site.enrol("Ed", APPROVER), await leave(9)];
    assert.equal(await ending(ed.answer(prompt, true)), "200");
    await host.must(`devices revoke ${ed.claims.did} --yes`);
    const repeated = repeat(9, confirm);
    // Whether it is refused or asked about afresh, it must not run.
    await until("the repeat to end", async () => {
      const hasEnded = await Promise.race([repeated, false]);
      for (const request of (await ana.approvals()).requests) await ana.answer(request.prompt, false);
      return hasEnded;
    });
    assert.deepEqual(server.orders(9), [9]);
  });

  await t.test("a call that is given up leaves the list, and can't be approved", async () => {
    const stop = new AbortController();
    const { prompt, result } = await ask(10, { signal: stop.signal });
    stop.abort();
    await assert.rejects(result);
    await ana.awaiting(isEmpty);
    assert.deepEqual([await ending(ana.answer(prompt, true)), server.orders(10)], ["409 not_waiting", [10]]);
  });

  await t.test("a device that is revoked while its call waits has nothing run", async () => {
    const flo = await site.enrol("Flo", "--preset write");
    await ana.awaiting(isEmpty);
    const [name, input] = deleting(11);
    const call = flo.rpc("tools/call", { name, arguments: input });
    const [{ prompt }] = await ana.awaiting((requests) => requests.length > 0);
    await host.must(`devices revoke ${flo.claims.did} --yes`);
    await ana.answer(prompt, true);
    assert.match((await call).text, /revoked/);
    assert.deepEqual(server.orders(11), [11]);
  });

  await t.test("an entity's record names the approver", async () => {
    const step = (revision, more) => ({
      id: "p",
      expected_revision: revision,
      recording: { record_id: `r${revision}` },
      ...more,
    });
    await agent.use("permit_create", { id: "p", fields: DEEP, recording: { record_id: "r0" } });
    await agent.use("permit_lodge", step(1));
    await bo.approved(agent, "permit_grant", step(2, { arguments: GROUNDS }));
    const actors = sql(store, "SELECT recording ->> 'actor' AS actor FROM commits ORDER BY rowid");
    assert.deepEqual(
      actors.map(({ actor }) => actor),
      ["Agent", "Agent", "Bo"],
    );
  });
});

test("asking for prompts ends when there is nothing new, and a device that stops asking is soon not there", async (t) => {
  const site = await Site.for(t, { hasClock: true });
  const ana = await site.enrol("Ana");
  const { version } = await ana.approvals();
  const asking = ana.approvals(version);
  const unchanged = await until("it to end", async () => {
    // In short steps, each with a request that wakes the server.
    site.pass(5);
    await site.server.get("/health");
    return Promise.race([asking, false]);
  });
  assert.deepEqual(unchanged, { version, requests: [] });
  site.pass(6);
  assert.match(await ana.use(...deleting(1)), /no approval window/);
});

test("the server's own window and a device are both asked, and either can answer", async (t) => {
  const site = await Site.for(t, { hasWindow: true });
  const { server } = site;
  const [ana, held] = [await site.enrol("Ana"), []];
  server.window.decide = () => new Promise((answer) => held.push(answer));
  const { prompt, result } = await ana.prompted(ana, ...deleting(1));
  (await until("the window's prompt", () => held.shift()))("decline");
  assert.match(await result, /^declined/);
  assert.equal(await ending(ana.answer(prompt, true)), "409 not_waiting");
  await ana.approved(ana, ...deleting(2));
  assert.deepEqual(server.orders(1, 2), [1]);
});
