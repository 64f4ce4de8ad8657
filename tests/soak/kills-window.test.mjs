// The app is killed around a person's answer: the call runs once or not at all, and only after a yes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "../support/programs.mjs";
import { deleteNote, lendNotes } from "../window/support/notes.mjs";
import { APPROVAL } from "../window/support/page.mjs";
import { Stage } from "../window/support/stage.mjs";
import { assertSound } from "./support/killing.mjs";
import { Dice, IS_LONG, Tally } from "./support/run.mjs";

const ROUNDS = 50;

// The quick run has one such kill, in `tests/window`.
test("the app is killed while a person answers", { skip: !IS_LONG }, async (t) => {
  const [stage, dice, tally] = [await Stage.for(t), Dice.for(t), new Tally()];
  const { path, remaining } = await lendNotes(stage);
  let span = 50;

  for (let id = 101; id <= 100 + ROUNDS; id += 1) {
    sql(path, `INSERT INTO notes VALUES (${id}, 'note ${id}')`);
    const { main, approval, desktop } = await stage.launch();
    await main.shows("Connected");
    const reply = (await stage.startClaude()).query("notes", deleteNote(id));
    await approval.shows(`note ${id}`);
    const [pid, button] = [await desktop.pidOf(APPROVAL), dice.pick(["Delete once", "Delete once", "Don't allow"])];
    await approval.evaluate((control) => control.focus(), await approval.control(button));

    const pressed = desktop.xdotool("key", "space");
    await sleep(dice.fraction() * span);
    process.kill(pid, "SIGKILL");
    const [{ text }] = await Promise.all([reply, pressed]);

    const ending = text.includes('"deleted":1') ? "approved" : text.split(":")[0];
    assert.ok([button === "Delete once" ? "approved" : "declined", "approval_unavailable"].includes(ending), text);
    assert.equal(remaining().includes(id), ending !== "approved");
    await stage.quit();
    const lines = stage.json("activity --limit 5").filter((line) => line.arguments?.includes(`"id":${id}`));
    assert.deepEqual(
      lines.map(({ outcome }) => outcome === "approved"),
      [ending === "approved"],
    );
    tally.add(ending);
    // This settles where half of the kills come before the answer is out.
    span *= ending === "approval_unavailable" ? 1.2 : 1 / 1.2;
  }
  t.diagnostic(`${ROUNDS} kills (${tally})`);
  assert.ok(tally.of("approved") > 0 && tally.of("approval_unavailable") > 0, "the kills fell on one side only");
  assertSound(stage.state);
});
