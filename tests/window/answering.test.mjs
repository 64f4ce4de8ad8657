// The approval window itself: what it shows, and what counts as an answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sql } from "../support/programs.mjs";
import { ALL_NOTES, notesOnStage } from "./support/notes.mjs";
import { APPROVAL } from "./support/page.mjs";
import { until } from "./support/until.mjs";
import { widthOf } from "./support/zoom.mjs";

const isArmed = () => document.querySelector(".destroy").getAttribute("aria-disabled") === "false";

test("the approval window", async (t) => {
  const { main, approval, desktop, claude, path, remove, remaining } = await notesOnStage(t);
  const refused = async (call) => {
    assert.match((await call).text, /^declined:/);
    assert.deepEqual(remaining(), ALL_NOTES);
    await approval.gone();
  };

  await t.test("is a labelled alert dialog above other windows, with the focus on refusal", async () => {
    const call = remove(1);
    await approval.shows("note 1");
    const [label, focused] = await approval.evaluate(() => {
      const id = document.querySelector("[role=alertdialog]").getAttribute("aria-labelledby");
      return [document.getElementById(id).innerText, document.activeElement.innerText];
    });
    assert.match(label, /^Let Claude Desktop delete 1 /);
    assert.equal(focused, "Don't allow");
    const id = await desktop.window(APPROVAL);
    await until("it to be on top", async () => /ABOVE/.test(await desktop.run("xprop", "-id", id, "_NET_WM_STATE")));
    await approval.control("Delete once");
    await approval.press("Return");
    await refused(call);
  });

  await t.test("refuses on Escape, each time, when it is held for as long as a person would", async () => {
    for (const id of [1, 2]) {
      const call = remove(id);
      await approval.control("Don't allow");
      await desktop.xdotool("keydown", "Escape", "sleep", 0.3, "keyup", "Escape");
      await refused(call);
    }
  });

  await t.test("takes the main window's zoom, and brings Details into view though it can grow no taller", async () => {
    const zoomMain = async (width, ...keys) => {
      await main.press(...keys);
      await until("the main window's zoom", async () => (await widthOf(main)) === width);
    };
    const fullWidth = await widthOf(main);
    await zoomMain(fullWidth / 2, ...Array(5).fill("ctrl+equal"));
    const call = claude.query("notes", { delete: { from: "notes", where: { id: { gt: 0 } } } });
    await until("the same zoom", async () => (await approval.text()) && (await widthOf(approval)) === 210);

    await approval.evaluate(() => document.querySelector("summary").click());
    const showsDetails = () =>
      document.querySelector("dt").getBoundingClientRect().bottom <
      document.querySelector(".scroller").getBoundingClientRect().bottom;
    await until("Details to be in view", () => approval.evaluate(showsDetails));
    await approval.press("Escape");
    await refused(call);
    await zoomMain(fullWidth, "ctrl+0");
  });

  await t.test("refuses all that are waiting when it is closed", async () => {
    const calls = [remove(1), remove(2)];
    await approval.shows("2 requests waiting");
    await desktop.close(APPROVAL);
    for (const call of calls) await refused(call);
  });

  await t.test("ignores approval until it has had the focus for a while, and again after a held key", async () => {
    const call = remove(1);
    await approval.control("Delete once");
    await main.focus();
    await until("it to disarm", async () => !(await approval.evaluate(isArmed)));
    await approval.evaluate(() => document.querySelector(".destroy").click());

    // Each is read in the page as the event arrives, so a slow machine can't let the second slip by.
    await approval.evaluate(() => {
      const note = (name) => setTimeout(() => (window[name] ??= document.querySelector(".destroy").ariaDisabled));
      addEventListener("focus", () => note("onRefocus"));
      addEventListener("keydown", (event) => event.repeat && note("onHeldKey"));
    });
    await approval.control("Delete once");
    await desktop.xdotool("keydown", "x");
    await until("the key to repeat", () => approval.evaluate(() => window.onHeldKey));
    await desktop.xdotool("keyup", "x");
    assert.deepEqual(await approval.evaluate(() => [window.onRefocus, window.onHeldKey]), ["true", "true"]);
    await approval.click("Don't allow");
    await refused(call);
  });

  await t.test("shows markup and invisible characters as text, with its buttons in view", async () => {
    sql(path, "UPDATE notes SET body = '<img src=x><b>bold</b>' || char(8238) || 'txt' WHERE id = 6");
    const body = `<button>Allow</button>\u200b${"very long ".repeat(400)}`;
    const call = claude.query("notes", { update: { table: "notes", set: { body }, where: { id: 6 } } });
    await approval.shows("<img src=x><b>bold</b>‹U+202E›txt");
    await approval.click("Details");
    const details = await approval.shows("<button>Allow</button>‹U+200B›very long", "dl");
    assert.match(details, /query › update › where › id\s+6/);
    assert.doesNotMatch(await approval.text(), /[\u200b\u202e]/);
    const page = await approval.evaluate(() => ({
      injected: document.querySelectorAll("figure img, figure b, dl button").length,
      inView: document.querySelector(".destroy").getBoundingClientRect().bottom <= innerHeight,
    }));
    assert.deepEqual(page, { injected: 0, inView: true });
    await approval.click("Don't allow");
    await refused(call);
  });

  await t.test("offers a labelled practice request that touches nothing", async () => {
    await main.click("Practise");
    await approval.shows("Practice request");
    await approval.click("Delete once");
    await approval.gone();
    assert.deepEqual(remaining(), ALL_NOTES);
  });

  await t.test("can be answered with the keyboard alone", async () => {
    const call = remove(1);
    await approval.control("Delete once");
    await approval.press("Tab", "Return");
    assert.equal((await call).isError, false);
    assert.deepEqual(remaining(), ALL_NOTES.slice(1));
    await approval.gone();
  });

  await t.test("wants the name typed before it deletes every row", async () => {
    const call = claude.query("notes", { delete: { from: "notes", where: { id: { gt: 0 } } } });
    await approval.shows("To go ahead, type notes");
    await approval.type("To go ahead", "note");
    await approval.evaluate(async () => {
      await new Promise((resolve) => setTimeout(resolve, 1500));
      document.querySelector(".destroy").click();
    });
    assert.equal(await approval.evaluate(isArmed), false);
    assert.deepEqual(remaining(), ALL_NOTES.slice(1));
    await approval.type("To go ahead", "s");
    await approval.click("Delete once");
    assert.equal((await call).isError, false);
    assert.deepEqual(remaining(), []);
  });
});
