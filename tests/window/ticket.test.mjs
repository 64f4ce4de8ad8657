// The hand-over to `confirm`. Four calls wait out the real 45 seconds together.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";

test("a real ticket runs its call once or not at all", async (t) => {
  const { approval, claude, remove, remaining } = await notesOnStage(t);
  const calls = [];
  for (const id of [1, 2, 3, 4]) {
    calls.push(remove(id));
    await approval.shows(id === 1 ? "note 1" : `${id} requests waiting`);
  }
  const [early, unwanted, raced, regretted] = (await Promise.all(calls)).map(({ text }) => ({
    confirm: text.match(/^confirmation required: call again with confirm "([^"]+)"/)[1],
  }));
  assert.deepEqual(remaining(), ALL_NOTES);

  await t.test("sent back before approval, it waits for the person", async () => {
    const repeat = remove(1, early);
    await approval.control("Delete once");
    await claude.call("keylend_whoami", {});
    assert.deepEqual(remaining(), ALL_NOTES);
    await approval.click("Delete once");
    assert.equal((await repeat).isError, false);
    assert.deepEqual(remaining(), [2, 3, 4, 5, 6]);
  });

  await t.test("sent back after use, it does nothing", async () => {
    await claude.query("notes", { insert: { into: "notes", rows: [{ id: 1, body: "note 1" }] } });
    assert.match((await remove(1, early)).text, /^confirmation_invalid:/);
    assert.deepEqual(remaining(), ALL_NOTES);
  });

  await t.test("sent back after a refusal, it is refused", async () => {
    await approval.shows("note 2");
    await approval.click("Don't allow");
    assert.match((await remove(2, unwanted)).text, /^declined:/);
    assert.deepEqual(remaining(), ALL_NOTES);
  });

  await t.test("approved, it does not cover other arguments", async () => {
    await approval.shows("note 3");
    await approval.click("Delete once");
    await approval.shows("1 approved, not done yet");
    assert.match((await remove(5, raced)).text, /^confirmation_invalid:/);
    assert.match((await remove(4, raced)).text, /^confirmation_invalid:/);
    assert.deepEqual(remaining(), ALL_NOTES);
  });

  await t.test("sent back twice at once, it runs once", async () => {
    const replies = await Promise.all([remove(3, raced), remove(3, raced)]);
    const [loser, ...otherLosers] = replies.filter((reply) => reply.isError);
    assert.match(loser.text, /^confirmation_invalid:/);
    assert.deepEqual(otherLosers, []);
    assert.deepEqual(remaining(), [1, 2, 4, 5, 6]);
  });

  await t.test("an approval that is taken back never runs", async () => {
    await approval.shows("note 4");
    await approval.click("Delete once");
    await approval.shows("Approved, not done yet: tell Claude Desktop to continue");
    await approval.click("Take back approval");
    await approval.gone();
    assert.match((await remove(4, regretted)).text, /^declined:/);
    assert.deepEqual(remaining(), [1, 2, 4, 5, 6]);
  });
});
