// The window at 200%, as Ctrl and + leave it.

import { APPROVAL } from "./page.mjs";
import { until } from "./until.mjs";

/** Runs in the page. Scrolling down is fine, and so is scrolling sideways within a table or a diagram. */
function findCutOff() {
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const found = [];
  for (const element of scope.querySelectorAll("button, input, select, textarea, summary, h1, h2, p, .title, time")) {
    if (element.closest(".visually-hidden, details:not([open]) > :not(summary)")) continue;
    let { left, right, top, bottom } = element.getBoundingClientRect();
    if (left === right) continue;
    let cut = false;
    for (let box = element.parentElement; box && !cut; box = box.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(box);
      const edge = box.getBoundingClientRect();
      const scrollsSideways =
        overflowX === "auto" && !box.matches(":is(main, .panel) > .scroller, dialog, dialog .body");
      if (overflowX !== "visible" && !scrollsSideways) cut ||= left < edge.left - 1 || right > edge.right + 1;
      if (overflowY === "hidden") cut ||= top < edge.top - 1 || bottom > edge.bottom + 1;
      if (scrollsSideways) ({ left, right } = edge);
      if (overflowY === "auto") {
        // Too little is left to scroll anything into.
        cut ||= edge.height < 60 && box.scrollHeight > edge.height + 1;
        ({ top, bottom } = edge);
      }
      if (box.matches("dialog")) break;
    }
    if (cut || right > innerWidth + 1 || bottom > innerHeight + 1)
      found.push(`200%: cut off: ${element.localName} ${element.ariaLabel ?? element.textContent.trim()}`);
  }
  return found;
}

async function zoom(page, value, fullWidth) {
  const set = (value) => {
    localStorage.setItem("zoom", value);
    return window.__TAURI_INTERNALS__.invoke("plugin:webview|set_webview_zoom", { value });
  };
  await page.evaluate(set, value);
  await until(`a zoom of ${value}`, async () => Math.abs((await widthOf(page)) * value - fullWidth) <= 2);
}

export const widthOf = (page) => page.evaluate(() => innerWidth);

/** What can't be seen or reached on the page when it is twice the size. */
export async function cutOffWhenZoomed(page) {
  const fullWidth = await widthOf(page);
  await zoom(page, 2, fullWidth);
  const fits = async () => (await page.evaluate(findCutOff)).length === 0;
  // That window grows a moment later to hold its contents. If it never does, what is left over is reported below.
  if (page.title === APPROVAL) await until("the window to grow", fits).catch(() => {});
  const found = await page.evaluate(findCutOff);
  await zoom(page, 1, fullWidth);
  return found;
}
