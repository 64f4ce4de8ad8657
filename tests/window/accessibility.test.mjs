// Every screen that the demo visits, checked by axe-core in both themes and for fit at 200%.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { PLAYS } from "./demo-plays.mjs";
import { violationsIn } from "./support/axe.mjs";
import { Stage } from "./support/stage.mjs";
import { cutOffWhenZoomed } from "./support/zoom.mjs";

// The journey spends most of its time leaving a request unanswered, so the others go on beside it.
describe("every screen is accessible", { concurrency: 2 }, () => {
  for (const [name, acts] of Object.entries(PLAYS)) {
    test(name, async (t) => {
      const stage = await Stage.for(t);
      stage.desktop.env.PATH = `${join(stage.home, "bin")}:${process.env.PATH}`;
      const { main, approval } = await stage.launch();
      const faults = [];
      const shoot = async (page, screen, words) => {
        await page.shows(words);
        const found = [...(await violationsIn(page)), ...(await cutOffWhenZoomed(page))];
        faults.push(...found.map((fault) => `${screen}: ${fault}`));
      };
      for (const act of acts) await act({ stage, main, approval, shoot });
      assert.equal(faults.join("\n"), "");
    });
  }
});

test("the checks notice a nameless button, text that is faint only in the dark, and a button out of reach", async (t) => {
  const { main } = await (await Stage.for(t)).launch();
  await main.shows("Welcome to Keylend");
  await main.evaluate(() => {
    const [button, words] = ["button", "p"].map((name) => document.createElement(name));
    Object.assign(button.style, { width: "500px" });
    Object.assign(words.style, { color: "#333333" });
    words.textContent = "Faint";
    document.querySelector("main header").after(button, words);
  });
  const found = (await violationsIn(main)).map((fault) => fault.match(/^\w+: [\w-]+/)[0]);
  assert.deepEqual(found, ["light: button-name", "dark: color-contrast"]);
  assert.match((await cutOffWhenZoomed(main)).join(), /cut off: button/);
});
