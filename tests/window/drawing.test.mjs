// What reaches the screen, which WebDriver can't tell.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DESKTOP_PROGRAM } from "../support/programs.mjs";
import { MAIN } from "./support/page.mjs";
import { DARK_PAGE, PAGE, watchScreen } from "./support/screen.mjs";
import { Stage } from "./support/stage.mjs";

for (const [way, env, accent] of [
  ["light", {}, PAGE],
  ["dark on a dark desktop", { GTK_THEME: "Adwaita:dark" }, DARK_PAGE],
  ["with GL too", { WEBKIT_DISABLE_DMABUF_RENDERER: "0" }, PAGE],
]) {
  test(`the main window is drawn ${way}, and again after it has been closed`, async (t) => {
    const stage = new Stage(env);
    t.after(() => stage.close());
    const { desktop } = stage;
    const screen = await watchScreen(stage);

    const app = desktop.spawn(DESKTOP_PROGRAM);
    await screen.until(accent, true);
    await desktop.close(MAIN);
    await screen.until(accent, false);

    assert.equal(await desktop.spawn(DESKTOP_PROGRAM).exited, 0);
    await screen.until(accent, true);
    assert.equal(await desktop.pidOf(MAIN), app.pid);
  });
}
