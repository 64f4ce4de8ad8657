import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DESKTOP_PROGRAM, sql } from "../support/programs.mjs";
import { stop } from "./support/desktop.mjs";
import { Notifications } from "./support/notifications.mjs";
import { MAIN } from "./support/page.mjs";
import { Stage } from "./support/stage.mjs";
import { until } from "./support/until.mjs";

const HOUR = 60 * 60 * 1000;

const change = (stage, statement) => sql(join(stage.state, "state.db"), statement);
const renewedAt = (stage, name) => change(stage, `SELECT renewed_at FROM tokens WHERE name = '${name}'`)[0].renewed_at;

/** An access of so many days, with so many hours of them left. */
function lend(stage, name, days, hoursLeft) {
  stage.json(`mcp clients create --name ${name} --preset docs --days ${days}`);
  const age = (days * 24 - hoursLeft) * HOUR;
  change(stage, `UPDATE tokens SET renewed_at = renewed_at - ${age} WHERE name = '${name}'`);
}

test("an ending is announced once, even across restarts, and one click renews it", async (t) => {
  const stage = await Stage.for(t);
  const notifications = await Notifications.on(stage.desktop);
  lend(stage, "Later", 3, 30);
  lend(stage, "Daily", 1, 5);
  lend(stage, "Soon", 3, 20);
  await stage.serve("mcp --caps docs:read --hours 1");
  const app = stage.desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
  await notifications.titled(/^Soon's access ends (today|tomorrow)$/);
  await until("it to be noted", () => readFileSync(join(stage.state, "told.json")));
  await stop(app);

  stage.desktop.spawn(DESKTOP_PROGRAM, ["--background"]);
  lend(stage, "Brief", 1, 0.5);
  const brief = await notifications.titled(/^Brief's access ends within an hour$/);
  assert.equal(notifications.shown.length, 2);
  assert.deepEqual(brief.actions, ["Renew", "Renew", "default", "Open Keylend"]);

  const before = renewedAt(stage, "Brief");
  await notifications.choose(brief, "Renew", () => renewedAt(stage, "Brief") > before);
  await notifications.titled(/^Brief's access is renewed$/);
  assert.deepEqual(await stage.desktop.windows(MAIN), []);
});

test("a click on the notification opens that app's page, where a notice renews it too", async (t) => {
  const stage = await Stage.for(t);
  const notifications = await Notifications.on(stage.desktop);
  lend(stage, "Later", 3, 70);
  lend(stage, "Soon", 3, 20);
  const before = renewedAt(stage, "Soon");
  const { main } = await stage.launch();
  await main.shows("Later", "h1");

  const soon = await notifications.titled(/^Soon/);
  await notifications.choose(soon, "default", async () => (await main.text("h1")) === "Soon");
  assert.equal(renewedAt(stage, "Soon"), before);

  await main.shows("Soon's access ends", "aside");
  await main.click("Renew Soon's access");
  await main.shows("Soon's access is renewed until");
  assert.ok(renewedAt(stage, "Soon") > before);
  assert.equal(await main.text("aside"), "");
});
