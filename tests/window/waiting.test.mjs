// What can happen while a request waits for its answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";
import { APPROVAL } from "./support/page.mjs";

test("an approval is for one call: queued requests are answered one by one, each armed afresh", async (t) => {
  const { approval, remove, remaining } = await notesOnStage(t);
  const first = remove(1);
  await approval.shows("note 1");
  const second = remove(2);
  await approval.shows("2 requests waiting");
  const third = remove(3);
  assert.match(await approval.shows("3 requests waiting"), /note 1/);

  await approval.evaluate(() => {
    new MutationObserver(() => {
      if (!document.body.textContent.includes("note 2")) return;
      window.onArrival ??= document.querySelector(".destroy").getAttribute("aria-disabled");
    }).observe(document.body, { childList: true, subtree: true });
  });
  await approval.click("Delete once");
  assert.equal((await first).isError, false);
  await approval.shows("note 2");
  assert.equal(await approval.evaluate(() => window.onArrival), "true");
  await approval.click("Don't allow");
  assert.match((await second).text, /^declined:/);
  await approval.shows("note 3");
  await approval.click("Delete once");
  assert.equal((await third).isError, false);
  await approval.gone();
  assert.deepEqual(remaining(), [2, 4, 5, 6]);
});

test("a request comes down and never runs", async (t) => {
  const { stage, main, approval, desktop, remove, remaining } = await notesOnStage(t);
  const cameDown = async () => {
    await approval.gone();
    assert.deepEqual(remaining(), ALL_NOTES);
  };

  await t.test("when it is cancelled", async () => {
    const cancel = new AbortController();
    const call = remove(1, {}, { signal: cancel.signal });
    await approval.shows("note 1");
    cancel.abort();
    await assert.rejects(call);
    await cameDown();
  });

  await t.test("when the person pauses an AI app that floods them", async () => {
    const calls = [remove(1), remove(2), remove(3)];
    await approval.shows("3 requests waiting");
    await approval.click("Pause Claude Desktop");
    for (const call of calls) assert.match((await call).text, /^(declined|session_frozen):/);
    await cameDown();
    assert.match((await remove(4)).text, /^session_frozen:/);
    await main.click("Resume");
    await main.shows("Connected", "main header");
  });

  await t.test("when its token is revoked", async () => {
    const call = remove(1);
    await approval.shows("note 1");
    stage.json("disconnect claude-desktop");
    assert.match((await call).text, /^token_revoked:/);
    await cameDown();
  });

  await t.test("when the app is killed", async () => {
    stage.json("connect claude-desktop --preset write");
    const claude = await stage.startClaude();
    const call = claude.query("notes", { delete: { from: "notes", where: { id: 1 } } });
    await approval.shows("note 1");
    process.kill(await desktop.pidOf(APPROVAL), "SIGKILL");
    assert.match((await call).text, /^approval_unavailable:/);
    await cameDown();
  });
});
