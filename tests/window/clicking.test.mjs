// The other tests' clicks, on a page that moves under them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Stage } from "./support/stage.mjs";

/** Runs in the page. At the first `moment`, a neighbour takes the place of the button "Target". */
function addShyButton(moment) {
  window.clicked = [];
  const [target, neighbour] = ["Target", "Neighbour"].map((name) => {
    const button = document.createElement("button");
    Object.assign(button, { textContent: name, onclick: () => window.clicked.push(name) });
    button.style.display = "block";
    return button;
  });
  const box = (window.box ??= document.querySelector("main").appendChild(document.createElement("div")));
  Object.assign(box.style, { position: "fixed", top: "100px", left: "300px", zIndex: 9 });
  box.replaceChildren(target);
  target.addEventListener(moment, () => target.before(neighbour), { once: true });
}

test("a control that moves from under the pointer is clicked once, and its neighbour never", async (t) => {
  const { main } = await (await Stage.for(t)).launch();
  await main.shows("Welcome to Keylend");
  for (const moment of ["mouseover", "mousedown"]) {
    await main.evaluate(addShyButton, moment);
    await main.click("Target");
    await main.shows("Neighbour");
    assert.deepEqual(await main.evaluate(() => window.clicked), ["Target"], moment);
  }
});
